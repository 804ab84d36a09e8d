export { Cluster, type Nodegroup } from './cluster';
export { Account, type Image } from './model';
export { Organization, type Member, type RoleSession } from './organization';
export { RELEASES, releasesOf } from './releases';
export { SAMPLE_DATE, SAMPLE_REGIONS, sampleAccount } from './sample';
export { accountServices } from './services';
