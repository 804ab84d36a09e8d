import { renderJson } from '../../text/json';
import type { Screen } from '../../text/terminal';
import { serialisePlan, type Plan } from '../plan-file';
import type { Upgrade } from '../upgrade/result';
import { renderPlanMarkdown } from './markdown';
import { renderPlanTable } from './table';
import { renderUpgradeMarkdown, renderUpgradeTable } from './upgrade';

export type PlanFormat = 'table' | 'json' | 'markdown';

type Formats<T> = Readonly<Record<PlanFormat, (result: T, screen: Screen) => string>>;

export const PLAN_FORMATS: Formats<Plan> = {
  table: renderPlanTable,
  json: serialisePlan,
  markdown: renderPlanMarkdown,
};

export const UPGRADE_FORMATS: Formats<Upgrade> = {
  table: renderUpgradeTable,
  json: renderJson,
  markdown: renderUpgradeMarkdown,
};
