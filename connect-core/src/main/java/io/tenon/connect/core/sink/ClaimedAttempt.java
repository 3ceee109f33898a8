package io.tenon.connect.core.sink;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.table.AppendStore;
import io.tenon.connect.core.table.Attempt;
import io.tenon.connect.core.table.FencedException;
import io.tenon.connect.core.table.Intent;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An attempt, with one claim for each of its lanes. Whether the claims won shows when it is sent.
 */
record ClaimedAttempt(Attempt attempt, List<IntentLane> lanes, List<Intent.Claim> claims) {
  /** An attempt on the ranges of the lanes' open intents. */
  static ClaimedAttempt ofOpenRanges(Attempt attempt, List<IntentLane> lanes) {
    return new ClaimedAttempt(
        attempt,
        lanes,
        IntStream.range(0, lanes.size())
            .mapToObj(i -> lanes.get(i).claimAgain(attempt.token(), attempt.terms(i)))
            .toList());
  }

  /**
   * Sends the attempt, and again under the same claims for as long as it is known to have stored
   * nothing. New claims would never pass on a replica that always lags. Throws {@link
   * FencedException} if another task has claimed one of the streams.
   *
   * @param claimed whether the store has been given the claims
   */
  void send(AppendStore store, IntentLanes all, boolean claimed, Retry retry) {
    if (!claimed) {
      store.claim(claims);
    }
    while (true) {
      try {
        boolean stored = attempt.send();
        IntStream.range(0, lanes.size())
            .forEach(i -> lanes.get(i).passed(claims.get(i).intent(), stored));
        if (stored) {
          retry.succeeded();
        }
        return;
      } catch (FencedException e) {
        Map<Intent.Stream, Intent> shown = all.newestOf(lanes);
        if (claims.stream().anyMatch(claim -> isLost(claim, shown.get(claim.intent().stream())))) {
          throw e;
        }
        retry.backOff(IntentLane.lacking(claims.get(0).intent()));
        // A replica that lacked the predecessor has turned the claim away.
        store.claim(claims);
      } catch (OutageException e) {
        if (!attempt.mayRepeat()) {
          throw e;
        }
        retry.backOff(e);
      }
    }
  }

  private static boolean isLost(Intent.Claim claim, @Nullable Intent shown) {
    Intent previous = claim.previous();
    return shown != null
        && !shown.equals(claim.intent())
        && (previous == null
            || shown.sequence() > previous.sequence()
            || (shown.sequence() == previous.sequence()
                && !shown.token().equals(previous.token())));
  }
}
