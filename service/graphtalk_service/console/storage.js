// A browser may block its storage, and then throws at the first touch. The page works without it.

export function recall(storage, name) {
  try {
    return window[storage].getItem(`graphtalk.${name}`);
  } catch {
    return null;
  }
}

/** A value that does not fit leaves no older one behind. */
export function remember(storage, name, value) {
  try {
    window[storage].removeItem(`graphtalk.${name}`);
    window[storage].setItem(`graphtalk.${name}`, value);
  } catch {
    // The value lasts until the page is reloaded.
  }
}
