// A withdrawal stops everything at once, and is sent before anything else on every later visit:
// the server may have been out of reach, or may since have gone back to a backup.

const withdrawals = deviceStorage("withdrawal/"); // Each token, and whether the server has had it.
const withdrawnHere = new Set(); // For a browser that refuses storage.
const sendings = new Map();

const hasWithdrawn = (token) => withdrawnHere.has(token) || withdrawals.get(token) !== null;
const isWithdrawing = (token) => withdrawals.get(token) === false;

// The body of a request in the person's name, or nothing once they have withdrawn.
const signed = (fields) => !hasWithdrawn(token) && { token, ...fields };

async function sendWithdrawal(token) {
  forget(token);
  await post("api/withdraw", () => ({ token }));
  withdrawals.set(token, true);
  forget(token); // Another tab may have written since.
}

function sendWithdrawals() {
  for (const each of [...withdrawals.names(), ...withdrawnHere]) {
    if (!sendings.has(each)) sendings.set(each, sendWithdrawal(each));
  }
  return Promise.all(sendings.values());
}

async function withdraw() {
  const isSent = withdrawals.get(token);
  withdrawnHere.add(token);
  sendings.delete(token);
  if (!isSent) withdrawals.set(token, false);
  entries++;
  end(isSent ? settings.withdrawn : settings.withdrawing);
  await sendWithdrawals();
  end(settings.withdrawn);
  // In a study with phases, the same link may lead on to another.
  if (!isPreview) enter({}, settings.wording.withdrawn);
}

part("#withdraw").addEventListener("click", () => part("dialog").showModal());
part("dialog").addEventListener("submit", ({ submitter }) => {
  if (submitter.value === "withdraw") withdraw();
});

// The person's other tabs stop too. One that was asleep is told when it wakes.
for (const event of ["storage", "pageshow", "focus"]) {
  window.addEventListener(event, () => {
    if (token && hasWithdrawn(token) && !withdrawnHere.has(token)) withdraw();
  });
}
