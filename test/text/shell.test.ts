import { execFileSync } from 'node:child_process';
import { shellCommand } from '../../lib/text/shell';

const WORDS = ['plain', "it's $(false)", 'a\x1b[2J\u202e1', "\n'; exit 1; '\\", '\t語\\033'];
const run = (shell) => execFileSync(shell, ['-c', shellCommand(['printf', '%s\\0', ...WORDS])], { encoding: 'utf8' });

test('a command shows no control character, and gives each word back as it was', () => {
  expect(shellCommand(WORDS)).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  expect(run('bash').split('\0')).toEqual([...WORDS, '']);
});

test('a shell that lacks such escapes still reads the same number of words', () => {
  expect(run('sh').split('\0')).toHaveLength(WORDS.length + 1);
});
