// Measurements of the layout. Each runs in the page, and lists what is wrong.

/** Text in `element` that lies beyond the screen's sides, or outside an ancestor that clips or scrolls. */
export function cutOff(element) {
  const range = document.createRange();
  range.selectNodeContents(element);
  const text = range.getBoundingClientRect();
  const faults =
    text.width && text.left >= 0 && text.right <= document.documentElement.clientWidth ? [] : ["the screen"];
  for (const other of [...element.querySelectorAll("*"), element]) {
    if (!other.checkVisibility({ visibilityProperty: true }) || getComputedStyle(other).overflow !== "visible")
      faults.push(other.tagName);
  }
  for (let parent = element.parentElement; parent; parent = parent.parentElement) {
    if (getComputedStyle(parent).overflow !== "visible") faults.push(parent.tagName);
  }
  return faults;
}

export function sidewaysScroll() {
  const { scrollWidth, clientWidth } = document.documentElement;
  return scrollWidth > clientWidth ? [`${scrollWidth} px in ${clientWidth}`] : [];
}

export function smallTargets() {
  const targets = [...document.querySelectorAll("a, button, input, select, summary")].filter((target) =>
    target.checkVisibility(),
  );
  return targets
    .filter((target) => Math.min(target.offsetWidth, target.offsetHeight) < 44)
    .map((target) => target.outerHTML);
}

/** Text below the contrast of 4.5 to 1 that WCAG's level AA asks for. */
export function faintText() {
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  const luminance = (colour) =>
    [0.2126, 0.7152, 0.0722].reduce((sum, weight, index) => sum + weight * linear(channels(colour)[index] / 255), 0);
  const ground = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return channels(colour)[3] === 0 ? ground(element.parentElement) : colour;
  };
  const hasText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  const isFaint = (element) => {
    const style = getComputedStyle(element);
    const pair = [element instanceof SVGElement ? style.fill : style.color, ground(element)].map(
      (colour) => luminance(colour) + 0.05,
    );
    return Math.max(...pair) / Math.min(...pair) < 4.5;
  };
  const shown = [...document.body.querySelectorAll("*")].filter(
    (element) => hasText(element) && element.checkVisibility(),
  );
  return shown.filter(isFaint).map((element) => element.outerHTML);
}
