import {chores} from './chores.ts';
import {edits} from './edits.ts';
import {questions} from './questions.ts';

export const TASKS = [...questions, ...edits, ...chores];

export {heldOut as HELD_OUT} from './held-out.ts';
