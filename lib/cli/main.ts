import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { messageOf, UncheckedError, UserError } from '../model/errors';
import { SECOND } from '../model/time';
import { addApplyCommand, APPLY_EXIT_HELP } from './apply/flags';
import { addCveCommand, CVE_EXIT_HELP } from './cve/flags';
import { addDoctorCommand } from './doctor/flags';
import { addDrainCommand } from './drain/flags';
import { EXIT, EXIT_HELP } from './exit';
import { addHistoryCommand } from './history/flags';
import { refuseRepeats } from './options';
import { addPinsCommand } from './pins/flags';
import { addPlanCommand, PLAN_EXIT_HELP } from './plan/flags';
import { addScanCommand } from './scan/flags';
import { addSnoozeCommand, SNOOZE_EXIT_HELP } from './snooze/flags';
import { exitOnceWritten, guardStreams, printError } from './terminal';

/** Each adds its command to the program, and imports its work only when it runs, so that `--help` stays instant. */
const COMMANDS: readonly ((program: Command) => void)[] = [
  addScanCommand,
  addCveCommand,
  addPlanCommand,
  addApplyCommand,
  addDrainCommand,
  addPinsCommand,
  addDoctorCommand,
  addHistoryCommand,
  addSnoozeCommand,
];

const OWN_EXIT_HELP: Readonly<Record<string, string>> = {
  apply: APPLY_EXIT_HELP,
  cve: CVE_EXIT_HELP,
  plan: PLAN_EXIT_HELP,
  snooze: SNOOZE_EXIT_HELP,
};

function exitHelpOf(command: Command): string {
  return OWN_EXIT_HELP[command.name()] ?? (command.parent ? exitHelpOf(command.parent) : EXIT_HELP);
}

function buildProgram(): Command {
  const program = new Command('patchwatch')
    .description('Finds EKS nodes that are behind on patches. Only the apply command changes a cluster.')
    .version(version)
    .exitOverride()
    .showHelpAfterError('Add --help for the usage.')
    .configureOutput({
      outputError: (text) => {
        printError(text.replace(/^error: /, '').trimEnd());
      },
    })
    .addHelpText('afterAll', ({ command }) => exitHelpOf(command));
  for (const add of COMMANDS) add(program);
  program.commands.flatMap((command) => [command, ...command.commands]).forEach(refuseRepeats);
  return program;
}

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError && error.exitCode === 0) return EXIT.ok;
  return error instanceof UncheckedError ? EXIT.unchecked : EXIT.usage;
}

function fail(error: unknown): void {
  process.exitCode = exitCodeOf(error);
  if (error instanceof CommanderError) return;
  printError(error instanceof UserError ? error.message : `Unexpected failure: ${messageOf(error)}`);
}

/** Sets `process.exitCode` and lets Node end by itself, since `process.exit` cuts output that a pipe has not taken. */
export async function main(argv: readonly string[]): Promise<void> {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  guardStreams();
  process.on('uncaughtException', (error) => {
    fail(error);
    process.exit();
  });
  await buildProgram().parseAsync(argv).catch(fail);
  // A tunnel that a proxy never opened belongs to no request, so nothing closes it and Node would wait for ever.
  setTimeout(exitOnceWritten, SECOND).unref();
}
