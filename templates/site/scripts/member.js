// The member of the affine family on show, for one set of levels and one class against the first.
// It is a choice of one `Stop` per variable, among those in FAMILY.
"use strict";

class Member {
  constructor(codes, score) {
    this.codes = codes;
    this.score = score;
    this.result = scoring.score(codes);
    this.contrast = FAMILY.contrasts[score];
    this.follow(FAMILY.convention);
    // The axis runs from -reach to reach. It holds every valid range, and the first tick on each side.
    const ends = this.scored.flatMap((j) => (MODEL.variables[j].aliased ? 1.5 * this.usualShare(j) : this.range(j)));
    this.reach = 1.1 * Math.max(Math.log(this.contrast.ticks[3]), ...ends.map(Math.abs));
  }

  follow(convention) {
    this.convention = convention;
    this.stops = this.contrast.variables.map((freedom) => freedom.conventions[convention]);
  }

  /** Move a variable's share to a fraction of its `range`. */
  move(j, fraction) {
    const { stops } = this.contrast.variables[j];
    const [low, high] = this.range(j);
    this.convention = null;
    this.stops[j] = stops[Math.round(fraction * (stops.length - 1))] ?? {
      shift: low + fraction * (high - low) - this.usualShare(j),
      p0: null,
    };
  }

  /** Move every share that has a valid range, across zero where that is possible. */
  reshuffle() {
    for (const j of this.scored.filter((j) => !MODEL.variables[j].aliased)) {
      const [low, high] = this.range(j);
      const zero = -low / (high - low);
      const [from, to] = !this.isReversible(j) ? [0, 1] : this.share(j) > 0 ? [0, zero] : [zero, 1];
      this.move(j, from + (to - from) * (0.2 + 0.6 * Math.random()));
    }
  }

  /** The variables that have a share, strongest first. */
  get scored() {
    return this.contrast.order.filter((j) => scoring.hasShare(this.codes, j, this.result.status));
  }

  /** The valid range of a share. An aliased variable has none, and may go anywhere on the axis. */
  range(j) {
    const { stops } = this.contrast.variables[j];
    if (!stops.length) return [-this.reach, this.reach];
    return [stops[0], stops.at(-1)].map((stop) => this.usualShare(j) + stop.shift);
  }

  isReversible(j) {
    const [low, high] = this.range(j);
    return Member.sign(low) < 0 && Member.sign(high) > 0;
  }

  /** Under the model's own convention. */
  usualShare(j) {
    return MODEL.variables[j].log_lr[this.score][this.codes[j]];
  }

  share(j) {
    return this.usualShare(j) + this.stops[j].shift;
  }

  /** The variable whose share is furthest from 1. */
  get largest() {
    return this.scored.sort((j, k) => Math.abs(this.share(k)) - Math.abs(this.share(j)))[0];
  }

  get prior() {
    return MODEL.prior_log_odds[this.score];
  }

  get shares() {
    return sum(this.scored.map((j) => this.share(j)));
  }

  /** It gives back whatever the shares gain. */
  get remainder() {
    return MODEL.remainder[this.score] - sum(this.scored.map((j) => this.stops[j].shift));
  }

  get logOdds() {
    return this.prior + this.shares + this.remainder;
  }

  /** One variable's level probabilities in the two classes, or null if it is aliased. */
  populations(j) {
    const { p0, shift } = this.stops[j];
    return p0 && [p0, p0.map((p, k) => p * Math.exp(MODEL.variables[j].log_lr[this.score][k] + shift))];
  }

  /** A ratio that prints as 1.00 has no direction. */
  static sign(logRatio) {
    return Math.abs(logRatio) < 0.005 ? 0 : Math.sign(logRatio);
  }
}
