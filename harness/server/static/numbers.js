// Reads a typed number, whatever the keyboard's digits and marks.

const DIGIT = /\p{Nd}/u;
const SIGNS = { "−": "-", "–": "-", "－": "-", "＋": "+", "．": ".", "。": ".", "，": ",", "،": "," };

// Unicode lays out each script's digits in a run from 0 to 9.
function digitValue(digit) {
  let before = 0;
  while (DIGIT.test(String.fromCodePoint(digit.codePointAt(0) - before - 1))) before++;
  return before % 10;
}

function decimalMarkOf(language) {
  try {
    return (0.5).toLocaleString(language, { numberingSystem: "latn" })[1];
  } catch {
    return "."; // The tag is not one that the browser knows.
  }
}

// Gives { plain }, or { whole, decimal } if it may hold a thousands separator, or {} if it is no
// number. A point and a comma both count as decimal marks, since a phone may offer only one.
function readNumber(typed, studyMark) {
  const text = [...typed.replace(/\p{Cf}/gu, "").trim()]
    .map((sign) => (DIGIT.test(sign) ? digitValue(sign) : (SIGNS[sign] ?? sign)))
    .join("");
  const [, sign, units, mark, decimals] = text.match(/^([+-]?)(\d*)(\D?)(\d*)$/) ?? [];
  if (!(units || decimals) || !["", ".", ",", "٫", studyMark].includes(mark)) return {};

  const mayBeThousands = /^[1-9]\d{0,2}[.,]\d{3}$/.test(units + mark + decimals);
  const languages = [document.documentElement.lang, navigator.language];
  if (mayBeThousands && [studyMark, ...languages.map(decimalMarkOf)].some((usual) => usual !== mark)) {
    // With any other number of decimals, it can be read in only one way.
    const places = decimals.endsWith("0") ? decimals.replace(/0+$/, "") : `${decimals}0`;
    return { whole: sign + units + decimals, decimal: sign + units + (places && studyMark + places) };
  }
  return { plain: `${sign}${units || 0}.${decimals || 0}` };
}
