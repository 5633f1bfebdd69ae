// Lays out a form's questions and reads their answers. Each question's markup holds its refusals.

// Shows the questions that apply, and stands a scale upright if its labels do not fit in a row.
function arrange(area) {
  for (const question of area.querySelectorAll("[data-if]")) {
    question.hidden = question.closest("form").elements[question.dataset.if].value !== question.dataset.is;
    for (const field of question.querySelectorAll("[name]")) field.disabled = question.hidden;
  }
  const scales = [...area.querySelectorAll(".scale .options")];
  for (const scale of scales) scale.classList.remove("upright");
  const isCramped = ({ children }) => [...children].some((point) =>
    point.offsetTop !== children[0].offsetTop || point.querySelector("span").offsetWidth > point.clientWidth - 2);
  for (const scale of scales.filter(isCramped)) scale.classList.add("upright");
}

const typedIn = (form) => Object.fromEntries(new FormData(form));

function fillIn(form, typed) {
  for (const field of form.querySelectorAll("input, textarea")) {
    if (field.type === "radio") field.checked = field.value === typed[field.name];
    else field.value = typed[field.name] ?? "";
  }
}

// Gives the { value } to send, or a { refusal }.
function readAnswer(field, typed, refusals) {
  // The server strips these characters, so they alone are no answer.
  const isEmpty = !/[^\s\p{Cc}\p{Cs}\ufffe\uffff]/u.test(typed);
  if (isEmpty) return field.required ? { refusal: refusals.empty } : { value: "" };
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
