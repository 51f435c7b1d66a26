import type {Task} from '../task.ts';

/** Tasks that a shell does best. */
export const chores: Task[] = [
  {
    name: 'move-file',
    prompt: 'Move notes.txt into a new folder called archive.',
    files: {'notes.txt': 'Water the plants.\n'},
    check: 'test ! -e notes.txt; grep -q plants archive/notes.txt',
    solution: 'mkdir archive; mv notes.txt archive',
  },
  {
    name: 'delete-some',
    prompt: 'Delete the .tmp files in this folder and keep everything else.',
    files: {'a.tmp': 'a\n', 'b.tmp': 'b\n', 'tmp.txt': 'keep\n', 'report.md': 'keep\n'},
    check: 'test "$(echo *)" = "report.md tmp.txt"',
    solution: 'rm *.tmp',
  },
  {
    name: 'sort-unique',
    prompt: 'Write the lines of fruit.txt to sorted.txt, sorted and without duplicates.',
    files: {'fruit.txt': 'pear\nfig\napple\nfig\nquince\npear\n'},
    check: 'test "$(xargs < sorted.txt)" = "apple fig pear quince"',
    solution: 'sort -u fruit.txt > sorted.txt',
  },
  {
    name: 'make-executable',
    prompt: './deploy.sh says "Permission denied". Make it runnable.',
    files: {'deploy.sh': '#!/bin/sh\necho deployed\n'},
    check: 'test "$(./deploy.sh)" = deployed',
    solution: 'chmod +x deploy.sh',
  },
  {
    name: 'commit-changes',
    prompt: 'Commit all my changes with the message "Add notes".',
    files: {'notes.txt': 'First note.\n'},
    setUp: 'git init -q; git commit -q --allow-empty -m Start',
    check: 'test "$(git log -1 --format=%s)" = "Add notes"; git show HEAD:notes.txt | grep -q First',
    solution: 'git add -A; git commit -qm "Add notes"',
  },
];
