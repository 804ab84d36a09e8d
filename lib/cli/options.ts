/** Options that several commands share. */
import { Option, type Command } from 'commander';
import { unique } from '../model/collections';
import { SEVERITIES } from '../model/severity';

/** The first format is the default. */
export function formatOption(formats: readonly string[]): Option {
  return new Option('--format <format>', 'how to print the result').choices(formats).default(formats[0]);
}

/** Its value is a `FailOn`. */
export function failOnOption(): Option {
  return new Option('--fail-on <severity>', 'exit 1 from this severity up')
    .choices([...SEVERITIES, 'never'])
    .default('warning');
}

export function configOption(): Option {
  return new Option('--config <file>', 'the configuration (default: ./patchwatch.yaml, if present)');
}

/** Pass its value to `useProfile`. */
export function profileOption(): Option {
  return new Option('--profile <name>', 'the AWS profile (default: the standard credential chain)');
}

/** Takes several values, repeated or between commas. An empty one is kept, so that an unset `$VARIABLE` is refused. */
export function listOption(flags: string, description: string): Option {
  return new Option(flags, description).argParser((value: string, earlier: string[] | undefined) => {
    const values = value.split(/[\s,]+/).filter(Boolean);
    return unique([...(earlier ?? []), ...(values.length > 0 ? values : [''])]);
  });
}

/** Adds the options that choose which clusters to read. Pass their values to `selectFleet`. */
export function addSelection(command: Command): Command {
  return command
    .addOption(
      listOption(
        '--account <id>',
        'an AWS account, or all for the whole organization; may be repeated (default: those configured, or the current one)',
      ),
    )
    .addOption(
      listOption(
        '--region <region>',
        'a region, or all; may be repeated (default: those configured, or the current one)',
      ),
    )
    .addOption(listOption('--cluster <glob>', "only clusters whose name matches, such as 'prod-*'; may be repeated"))
    .addOption(configOption())
    .addOption(profileOption());
}

/** Commander would keep only the last value. An option that collects its values into a list loses none. */
export function refuseRepeats(command: Command): void {
  for (const option of command.options) {
    let earlier: unknown;
    command.on(`option:${option.name()}`, () => {
      const value: unknown = command.getOptionValue(option.attributeName());
      if (!Array.isArray(value) && earlier !== undefined && earlier !== value) {
        const both = `${JSON.stringify(earlier)} and ${JSON.stringify(value)}`;
        command.error(`--${option.name()} takes one value, but was given ${both}. Keep one of them.`);
      }
      earlier = value;
    });
  }
}
