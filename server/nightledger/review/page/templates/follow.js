// In an editor: take each newer page in place, so that what is open stays open, and in view.
addEventListener("message", ({ data }) => {
  const next = new DOMParser().parseFromString(data.html, "text/html").querySelector("main");
  for (const details of next.querySelectorAll("details")) {
    details.open = document.getElementById(details.id)?.open ?? details.open;
  }
  document.querySelector("main").replaceWith(next);
});
