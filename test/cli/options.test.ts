import { Command } from 'commander';
import { addDoctorCommand } from '../../lib/cli/doctor/flags';
import { addDrainCommand } from '../../lib/cli/drain/flags';
import { addHistoryCommand } from '../../lib/cli/history/flags';
import { refuseRepeats } from '../../lib/cli/options';
import { addPinsCommand } from '../../lib/cli/pins/flags';
import { addScanCommand } from '../../lib/cli/scan/flags';
import { runCli } from './run';

function commandOf(add) {
  const program = new Command().exitOverride().configureOutput({ writeErr: () => {} });
  add(program);
  refuseRepeats(program.commands[0]);
  return program.commands[0];
}

test.each([addScanCommand, addDrainCommand, addPinsCommand, addDoctorCommand, addHistoryCommand])(
  'a repeated option keeps both values or is refused, unless they are equal: %p',
  (add) => {
    for (const option of commandOf(add).options.filter(({ required }) => required)) {
      const [first, second] = option.argChoices ?? ['1', '2'];
      const twice = (other) => {
        const command = commandOf(add);
        command.parseOptions([option.long, first, `${option.long}=${other}`]);
        return command.getOptionValue(option.attributeName());
      };
      if (Array.isArray(twice(first))) expect(twice(second)).toEqual([first, second]);
      else expect(() => twice(second)).toThrow(`${option.long} takes one value`);
    }
  },
);

test('a refused repeat is bad usage', async () => {
  expect(await runCli(['scan', '--fail-on', 'info', '--fail-on', 'never'])).toEqual({
    code: 2,
    stdout: '',
    stderr:
      'error: --fail-on takes one value, but was given "info" and "never". Keep one of them.\nAdd --help for the usage.\n',
  });
});
