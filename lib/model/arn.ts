export interface Arn {
  readonly partition?: string;
  readonly region?: string;
  readonly account?: string;
}

/** Where an ARN points. Text that is no ARN, such as a secret's name, points nowhere. */
export function parseArn(text: string | undefined): Arn {
  const [, partition, , region, account] = text?.startsWith('arn:') ? text.split(':') : [];
  return { partition, region, account };
}
