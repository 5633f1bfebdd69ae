// Lays out a form's questions and reads their answers. Each question's markup holds its refusals.

// Shows the questions that apply, and stands a scale upright if its labels do not fit in a row.
function arrange(area) {
  for (const question of area.querySelectorAll("[data-if]")) {
    question.hidden = question.closest("form").elements[question.dataset.if].value !== question.dataset.is;
    for (const field of question.querySelectorAll("[name]")) field.disabled = question.hidden;
  }
  for (const grid of area.querySelectorAll(".grid")) {
    grid.classList.add("wide");
    const headings = [...grid.querySelectorAll(".headings span")];
    grid.classList.toggle("wide", grid.clientWidth > 560 && headings.every((one) => one.scrollWidth <= one.clientWidth));
  }
  const scales = [...area.querySelectorAll(".scale .options")].filter((scale) => !scale.closest(".wide"));
  for (const scale of area.querySelectorAll(".upright")) scale.classList.remove("upright");
  const isCramped = ({ children }) => [...children].some((point) =>
    point.offsetTop !== children[0].offsetTop || point.querySelector("span").offsetWidth > point.clientWidth - 2);
  for (const scale of scales.filter(isCramped)) scale.classList.add("upright");
}

// A ranking is a set of checkboxes, each numbered as it is ticked.
const placeOf = (box) => box.parentNode.querySelector(".place");
const placeNumber = (box) => Number(placeOf(box)?.textContent) || Number.MAX_SAFE_INTEGER;
const boxesBeside = (box) => [...box.closest("fieldset").querySelectorAll("input")];
const tickedBeside = (box) => boxesBeside(box).filter(({ checked }) => checked).sort((a, b) => placeNumber(a) - placeNumber(b));

function showPlace(box, values) {
  if (placeOf(box)) placeOf(box).textContent = values.indexOf(box.value) + 1 || "";
}

// A browser's slider always has a value, so one that nobody has touched is marked as unset.
function showSlider(slider, isSet) {
  const reading = slider.parentNode.querySelector(".reading");
  slider.classList.toggle("unset", !isSet);
  reading.textContent = isSet ? slider.value.replace(".", slider.closest(".question").dataset.mark) : "";
  slider.setAttribute("aria-valuetext", reading.textContent || reading.dataset.hint);
}

function typedIn(form) {
  const typed = Object.fromEntries(new FormData(form));
  for (const slider of form.querySelectorAll(".unset")) delete typed[slider.name];
  for (const box of form.querySelectorAll("[type=checkbox]:checked:enabled")) {
    typed[box.name] = tickedBeside(box).map(({ value }) => value).join(" | ");
  }
  return typed;
}

function fillIn(form, typed) {
  for (const field of form.querySelectorAll("input, textarea")) {
    const given = String(typed[field.name] ?? "");
    if (field.type === "radio") {
      field.checked = field.value === given;
    } else if (field.type === "checkbox") {
      field.checked = given.split(" | ").includes(field.value);
      showPlace(field, given.split(" | "));
    } else {
      field.value = given;
      if (field.type === "range") showSlider(field, given !== "");
    }
  }
}

// Gives the { value } to send, or a { refusal }.
function readAnswer(field, typed, refusals) {
  // The server strips these characters, so they alone are no answer.
  const isEmpty = !/[^\s\p{Cc}\p{Cs}\ufffe\uffff]/u.test(typed);
  if (isEmpty) return field.matches("[required], [data-required]") ? { refusal: refusals.empty } : { value: "" };
  if (field.closest(".ranking")?.querySelector("input:not(:checked)")) return { refusal: refusals.empty };
  // Half of a surrogate pair is not valid in a request.
  if (!field.matches(".number")) return { value: typed.replace(/\p{Cs}/gu, "") };

  const read = readNumber(typed, refusals.mark);
  if (read.whole) return { refusal: refusals.ambiguous.replace(/\{(whole|decimal)\}/g, (_, way) => read[way]) };
  const number = Number(read.plain);
  if (!Number.isFinite(number)) return { refusal: refusals.unreadable };
  const isOutside = number < Number(field.dataset.low) || number > Number(field.dataset.high);
  return isOutside ? { refusal: refusals.outside } : { value: read.plain };
}

function showRefusal(question, text) {
  const note = question.querySelector(".refusal");
  Object.assign(note, { textContent: text ?? "", hidden: text === undefined });
  for (const field of question.querySelectorAll("[name]")) {
    field.setAttribute("aria-describedby", note.id);
    field.setAttribute("aria-invalid", !note.hidden);
  }
}

// The values to send, or null once each fault is pointed out.
function readForm(form) {
  const [typed, values, refused] = [typedIn(form), {}, []];
  for (const question of form.querySelectorAll(".question:not([hidden])")) {
    const field = question.querySelector("[name]");
    const { value, refusal } = readAnswer(field, typed[field.name] ?? "", question.dataset);
    showRefusal(question, refusal);
    if (value === undefined) refused.push(question);
    values[field.name] = value;
  }
  refused[0]?.querySelector("[name]").focus({ preventScroll: true });
  refused[0]?.scrollIntoView({ block: "nearest" });
  return refused.length ? null : values;
}
