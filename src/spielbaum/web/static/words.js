// Translation. The English text is the key, and {} stands for a value.

export const language =
  localStorage.getItem("language") ?? (navigator.language.startsWith("de") ? "de" : "en");
const dictionary = language === "de" ? await (await fetch("de.json")).json() : {};
const templates = Object.keys(dictionary)
  .filter((key) => key.includes("{}"))
  .sort((one, other) => other.length - one.length)
  .map((key) => {
    const pattern = key.replace(/[.*+?^$()|[\]\\]/g, "\\$&").replaceAll("{}", "(.+?)");
    return [new RegExp(`^${pattern}$`, "s"), key];
  });

export function t(text, ...values) {
  const words = Object.hasOwn(dictionary, text) ? dictionary[text] : text;
  return values.length ? words.replaceAll("{}", () => values.shift()) : words;
}

/** Translate a sentence of the server's, which comes with its values filled in. */
export function fromServer(text) {
  if (Object.hasOwn(dictionary, text)) return t(text);
  for (const [pattern, key] of templates) {
    const match = text.match(pattern);
    if (match) return t(key, ...match.slice(1).map(fromServer));
  }
  return text;
}

const formats = []; // They are slow to make, so one is kept for each count of digits.

export function number(value, digits = 0) {
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return (formats[digits] ??= new Intl.NumberFormat(language, options)).format(value);
}

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
