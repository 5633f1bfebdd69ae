// What holds for the whole page: its views and Streamlit's own buttons alike.

const BUTTONS = ".stButton, .stFormSubmitButton, .stDownloadButton, .stPopover, .view button, .dot";

// The second click of a double click would land on whatever the first has put in its place.
function dropRepeat(event) {
  if (event.detail < 2 || !event.composedPath().some((node) => node.matches?.(BUTTONS))) return;
  event.preventDefault();
  event.stopPropagation();
}

let connection;

export default ({ setTriggerValue }) => {
  document.addEventListener("click", dropRepeat, true);
  // A restarted server drops clicks on a page that it has not drawn, so it is asked to draw.
  connection?.disconnect();
  const own = (connection = new MutationObserver(([{ target }]) => {
    if (target.dataset.testConnectionState === "CONNECTED") setTriggerValue("reconnected", true);
  }));
  own.observe(document.querySelector(".stApp"), { attributeFilter: ["data-test-connection-state"] });
  return () => own.disconnect();
};
