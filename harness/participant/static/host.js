// Streamlit takes the player in once it has loaded, and draws any activity's widgets below it.

const CHECK_ACTIVITY_MS = 10000;
const thisTab = vault("sessionStorage", "realtask/");
let host = null;
let activityTimer;

const isInActivity = () => root.classList.contains("activity");

function setActivity(isActivity) {
  root.classList.toggle("activity", isActivity);
  clearTimeout(activityTimer);
  if (isActivity) watchActivity();
  tellHost();
}

function tellHost() {
  notify("activity", isInActivity() && !host ? settings.wording.loading : "");
  if (!host) return;
  const wanted = isInActivity() ? `${visit.step} ${token}` : "";
  if (wanted !== (host.data.activity ?? "")) host.setStateValue("activity", wanted);
  else if (wanted && host.data.isOver && current) answerWith({});
}

// Nothing is posted during an activity, so this is how the player learns of an erasure or a restore.
function watchActivity() {
  const [mine, { step }] = [visit, visit];
  const isStillHere = () => visit === mine && visit.step === step;
  const reloads = host ? 0 : (thisTab.get("reloads") ?? 0);
  activityTimer = setTimeout(async () => {
    // An activity that is drawn has an offline notice of its own.
    const reply = await (host ? post : ask)("api/answers", () => isStillHere() && signed({ answers: [] }));
    if (!isStillHere()) return;
    if (reply.step !== step) return followServer();
    if (host) return watchActivity();
    // A browser never retries a script that it failed to fetch, so only a reload can bring Streamlit.
    thisTab.set("reloads", reloads + 1);
    location.reload();
  }, CHECK_ACTIVITY_MS * 2 ** reloads);
}

function moveInto(parent) {
  if (root.parentNode === parent) return;
  const [focused, scrolled] = [document.activeElement, window.scrollY];
  // Unlike `append`, `moveBefore` disturbs neither a click in progress nor an open dialog.
  if (parent.moveBefore && parent.isConnected && root.isConnected) parent.moveBefore(root, null);
  else parent.append(root);
  focused?.focus({ preventScroll: true });
  window.scrollTo(0, scrolled);
}

window.hostPlayer = (component) => {
  host = component;
  thisTab.remove("reloads");
  moveInto(component.parentElement);
  tellHost();
  return () => moveInto(document.body);
};

// Streamlit would preload a 375 KB icon font. An activity that shows an icon still gets it.
document.fonts.load = async () => [];
