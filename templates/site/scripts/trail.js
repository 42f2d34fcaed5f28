// The selection from which a patient was opened, so that "next" follows it. It lasts as long as the tab.
"use strict";

const trail = (() => {
  const key = `medrl:${document.currentScript.src}`;

  // A browser may refuse storage. Previous and next then keep to the order of the data file.
  function attempt(action) {
    try {
      return action();
    } catch {
      return null;
    }
  }

  return {
    keep: (names, search) => attempt(() => sessionStorage.setItem(key, JSON.stringify({ names, search }))),
    recall: () => attempt(() => JSON.parse(sessionStorage.getItem(key))),
  };
})();
