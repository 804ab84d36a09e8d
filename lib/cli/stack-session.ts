import { currentRegion, useProfile } from '../aws/profile';
import { openSession, type Session } from '../aws/session';
import { oneRegionFix } from '../config/names';
import { refuseBad } from './refuse';
import type { StackFlags } from './stack-options';

/** Runs work with the profile and the region of the options, which become those of every AWS client. */
export async function withSession<T>(
  { profile, region: given }: StackFlags,
  work: (session: Session, region: string) => Promise<T>,
): Promise<T> {
  refuseBad('--region', given, oneRegionFix);
  await useProfile(profile);
  const region = (process.env.AWS_REGION = given ?? (await currentRegion()));
  const session = openSession();
  try {
    return await work(session, region);
  } finally {
    session.close();
  }
}
