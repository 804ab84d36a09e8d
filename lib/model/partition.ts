export interface Partition {
  /** As ARNs spell it. */
  readonly name: string;
  readonly domain: string;
  /** A region that no account can disable. */
  readonly homeRegion: string;
  readonly consoleHost: string;
}

export function partitionOf(region: string): Partition {
  const domain = 'amazonaws.com';
  if (region.startsWith('cn-')) {
    return { name: 'aws-cn', domain: `${domain}.cn`, homeRegion: region, consoleHost: 'console.amazonaws.cn' };
  }
  if (region.startsWith('us-gov-')) {
    return { name: 'aws-us-gov', domain, homeRegion: region, consoleHost: 'console.amazonaws-us-gov.com' };
  }
  return { name: 'aws', domain, homeRegion: 'us-east-1', consoleHost: `${region}.console.aws.amazon.com` };
}

/** An object's page in the console, from which whoever may read it can open it. */
export function objectUrl(region: string, bucket: string, key: string): string {
  return `https://${partitionOf(region).consoleHost}/s3/object/${bucket}?region=${region}&prefix=${key}`;
}
