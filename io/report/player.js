// Plays each animation, whose frames are images of which one shows at a time.
for (const figure of document.querySelectorAll("[data-frame-ms]")) {
  const frames = figure.querySelectorAll("img");
  const button = figure.querySelector("button");
  const slider = figure.querySelector("input");
  let timer = 0;
  const show = (shown) => {
    slider.value = shown;
    frames.forEach((frame, at) => (frame.hidden = at !== shown));
  };
  const play = (plays) => {
    clearInterval(timer);
    const advance = () => show((slider.valueAsNumber + 1) % frames.length);
    timer = plays ? setInterval(advance, Number(figure.dataset.frameMs)) : 0;
    button.textContent = plays ? "Pause" : "Play";
  };
  button.addEventListener("click", () => play(!timer));
  slider.addEventListener("input", () => {
    play(false);
    show(slider.valueAsNumber);
  });
  play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
}
