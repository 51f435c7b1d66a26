/** A pattern can be a whole command, and a part of one would permit nothing. */
const LONGEST_SHOWN_REMEDY = 1000;

export const shownRemedy = (remedy: string) =>
  remedy.length > LONGEST_SHOWN_REMEDY ? '(an --allow pattern too long to show; --json has it)' : remedy;
