// A patient's levels, to be changed by hand.
"use strict";

function startWhatIf(patient) {
  const selects = all("select", entries);
  const recordedOptions = selects.map((select, j) => one(`[value="${patient.codes[j]}"]`, select));
  const recorded = scoring.score(patient.codes);

  function update() {
    entryRows.forEach((row, j) => {
      row.classList.toggle("changed", !recordedOptions[j].selected);
      show(row, !recordedOptions[j].selected && "changed");
    });
    drawSheet(selects.map((select) => Number(select.value)), recorded);
  }

  recordedOptions.forEach((option, j) => {
    option.defaultSelected = true;
    say(entryRows[j], { level: option.text });
  });
  say(one("h1"), patient);
  one("#record").href = patient.address;
  watch(entries, update);
  update();
}

const subject = namedSubject();
if (subject?.kind === "patient") startWhatIf(subject);
else one("#unknown").hidden = false;
