// Step through the sample games.
for (const sample of document.querySelectorAll(".sample")) {
  const slider = sample.querySelector("input");
  const show = () => {
    const shown = slider.valueAsNumber;
    sample.querySelectorAll("figure").forEach((frame, index) => (frame.hidden = index !== shown));
    sample
      .querySelectorAll(".mark")
      .forEach((mark, index) => mark.classList.toggle("shown", index === shown));
  };
  slider.addEventListener("input", show);
  for (const button of sample.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      slider.valueAsNumber += Number(button.value);
      show();
    });
  }
  show();
}
