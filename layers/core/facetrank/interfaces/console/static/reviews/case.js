// One case: both sources with their differences marked, and the verdict.

import { h, outsideLink } from "../core/dom.js";
import { day, fromNow, moment, score } from "../core/format.js";
import { t } from "../core/language.js";
import { badge, button, facts } from "../parts/controls.js";
import { passage, phrasePattern } from "../parts/marking.js";
import { empty, muted, note } from "../parts/messages.js";
import { host, tierBadge } from "../parts/sources.js";

const REASONS = {
  channel: t("The channel demands a review"),
  web_ahead: t("The web page scores higher"),
  commands: t("The commands differ"),
  versions: t("The versions differ"),
  provider_score: t("The provider rates the page far higher"),
  sampled: t("Drawn for review while scores are uneven"),
};
const WINNERS = {
  kb: t("The knowledge base is right"),
  web: t("The web page is right"),
  both: t("Both are right"),
  neither: t("Neither is right"),
};

/** Badges for a case's deadline, or its verdict. */
export function standing({ decision, urgent, due_at }) {
  if (decision) return badge(WINNERS[decision.winner], "good");
  const isLate = new Date(due_at) < Date.now();
  const deadline = isLate
    ? t("Was due {when}", { when: fromNow(due_at) })
    : t("Due {when}", { when: fromNow(due_at) });
  return [urgent && badge(t("Urgent"), "bad"), badge(deadline, isLate ? "bad" : "")];
}

export function caseReport(report, actions) {
  return h(
    "section",
    { class: "card" },
    h(
      "div",
      { class: "row spread" },
      h("h2", {}, report.query),
      h("span", { class: "row" }, standing(report)),
    ),
    h(
      "div",
      { class: "row" },
      report.reasons.map((reason) => badge(REASONS[reason], "warn")),
      muted(t("For {expert}, by {due}", { expert: report.expert, due: moment(report.due_at) })),
    ),
    h(
      "div",
      { class: "sides" },
      side(report.kb, t("No document was found")),
      side(report.web, t("No web page was found")),
    ),
    h(
      "div",
      { class: "verdict stack" },
      report.decision ? decided(report.decision, actions) : verdicts(report, actions),
    ),
  );
}

function side(source, absence) {
  if (!source) return empty(absence);
  // A version is listed as "kubeadm 1.14", however the passage words it.
  const numbers = source.versions.flatMap((version) => version.match(/(?<= )\d[\d.]*/g) ?? version);
  const differences = [...source.commands, ...numbers];
  const unseen = differences.filter((text) => !phrasePattern([text]).test(source.passage));
  const title = source.title || source.id;
  return h(
    "article",
    {},
    h("div", { class: "row" }, tierBadge(source.tier), host(source.id)),
    h("h3", {}, source.tier === "kb" ? title : outsideLink(source.id, {}, title)),
    source.notes.map((text) => note(text, "warn")),
    h("p", { class: "passage" }, passage(source.passage, phrasePattern(differences))),
    unseen.length > 0 &&
      h(
        "div",
        { class: "only-here" },
        muted(t("Only here")),
        unseen.map((text) => h("code", {}, h("mark", {}, text))),
      ),
    facts([
      [t("Date"), source.date ? day(source.date) : "–"],
      [t("Relevance"), score(source.relevance)],
      [t("Score"), score(source.score)],
    ]),
  );
}

function verdicts(report, { decide }) {
  const reason = h("input", {
    maxlength: 2_000,
    "data-key": "verdict", // first to get the focus, so that a held Enter decides no further case
    placeholder: t("A note, if you like"),
    "aria-label": t("A note, if you like"),
  });
  const possible = Object.keys(WINNERS).filter(
    (w) => w === "neither" || (w === "both" ? report.kb && report.web : report[w]),
  );
  const verdict = (winner) =>
    button(WINNERS[winner], () => decide(winner, reason.value), {
      class: winner in report && "primary",
      "data-key": "verdict",
    });
  return [reason, h("div", { class: "row" }, possible.map(verdict))];
}

function decided({ winner, note: text, by, at }, { undo, next }) {
  return [
    h(
      "p",
      { class: "note good", role: "status" },
      h("b", {}, WINNERS[winner]),
      ` · ${by} · ${moment(at)}`,
      text && ` · ${text}`,
    ),
    h(
      "div",
      { class: "row" },
      next && button(t("Next case"), next, { class: "primary", "data-key": "verdict" }),
      button(t("Undo"), undo, { "data-key": "verdict" }),
    ),
  ];
}
