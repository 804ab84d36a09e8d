import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { withDefaults } from '../../lib/config/config';
import { openFeeds } from '../../lib/feeds/reader';
import { checkPins } from '../../lib/pins';
import { folderWith } from '../cli/run';
import { accountServices, SAMPLE_DATE, sampleAccount } from '../sandbox/account';
import { stayOnLoopback, withFeedsOn } from '../sandbox/env';
import { serve } from '../sandbox/server';
import { serveFeeds } from './feeds';

/** The feeds and the AWS double, for the tests of one file. */
export const outside = {} as {
  feeds: Awaited<ReturnType<typeof serveFeeds>>;
  aws: Awaited<ReturnType<typeof serve>>;
  account: ReturnType<typeof sampleAccount>;
};
beforeAll(async () => {
  outside.account = sampleAccount();
  outside.feeds = await serveFeeds();
  outside.aws = await serve(accountServices(outside.account));
  stayOnLoopback(outside.aws.url);
});
afterEach(() => {
  outside.feeds.answer = undefined;
  outside.feeds.requests.length = outside.aws.calls.length = outside.aws.hooks.length = 0;
});
afterAll(() => Promise.all([outside.feeds.close(), outside.aws.close()]));

/** Runs over a folder, or over a new one that holds these files. */
export async function pins(files, { settings = {}, ...options }: Record<string, unknown> = {}) {
  const cwd = typeof files === 'string' ? files : folderWith(files);
  const config = withDefaults({ ...(settings as object), feeds: outside.feeds.urls });
  const report = await checkPins({
    cwd,
    paths: ['.'],
    config,
    feeds: withFeedsOn(openFeeds),
    now: SAMPLE_DATE,
    region: async () => 'eu-west-1',
    ...options,
  });
  const at = ({ file, line }: { file: string; line?: number }) => (line ? `${file}:${line}` : file);
  return {
    report,
    cwd,
    pins: report.pins.map((pin) => `${at(pin)} ${pin.kind} ${pin.value}`),
    values: report.pins.map(({ value }) => value),
    findings: report.findings.map((finding) => `${at(finding)} ${finding.check} ${finding.severity}`),
    unchecked: report.unchecked.map((item) => `${at(item)} ${item.reason}`),
    bumps: report.bumps.map(({ value, to }) => `${value} > ${to}`),
    held: report.held.map((item) => `${at(item)} ${item.reason}`),
    read: (name: string) => readFileSync(join(cwd, name), 'utf8'),
  };
}

/** The version is on the block's second line. */
export const cluster = (version: string, more = '') =>
  `resource "aws_eks_cluster" "this" {\n  version = ${version}\n  name = "prod"\n${more}\n}\n`;

export const nodeGroup = (body: string, name = 'web') =>
  `resource "aws_eks_node_group" "${name}" {\n  ${body}\n  cluster_name = aws_eks_cluster.this.name\n}\n`;

export const addon = (name: string, version: string) =>
  `resource "aws_eks_addon" "${name}" {\n  addon_version = "${version}"\n  addon_name = "${name}"\n  cluster_name = aws_eks_cluster.this.id\n}\n`;

export const eksModule = (version: string, body: string) =>
  `module "eks" {\n  source = "terraform-aws-modules/eks/aws"\n  version = "${version}"\n${body}\n}\n`;

export const PLANS = readFileSync(join(__dirname, '../../examples/k3s-plans.yaml'), 'utf8');

/** The example Plans, with these lines in place of their versions. */
export function plans(server: string, agent = server) {
  const lines = [server, agent].map((text) => (text.includes(': ') ? text : `version: ${text}`));
  return PLANS.replace(/version: v1\S+/g, () => lines.shift()!);
}

export const eksctl = (version: string, more = '') =>
  `apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata:\n  name: prod\n  version: ${version}\n${more}`;

export const nodeClass = (term: string) =>
  `apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: { name: default }\nspec:\n  amiSelectorTerms:\n    - ${term}\n`;
