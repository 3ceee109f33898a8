package io.tenon.connect.core.sink.append;

import io.tenon.connect.core.failure.OutageException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.FencedException;
import io.tenon.connect.core.store.FencedInsert;
import io.tenon.connect.core.store.InsertIntent;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A fenced insert, with one claim for each of its streams. Whether the claims have won shows only
 * when the insert is sent.
 */
record ClaimedInsert(
    FencedInsert insert, List<StreamState> streams, List<InsertIntent.Claim> claims) {
  /** Claims the ranges of the streams' open intents again, for this insert. */
  static ClaimedInsert ofOpenRanges(FencedInsert insert, List<StreamState> streams) {
    return new ClaimedInsert(
        insert,
        streams,
        IntStream.range(0, streams.size())
            .mapToObj(i -> streams.get(i).claimAgain(insert.token(), insert.metadata(i)))
            .toList());
  }

  /**
   * Sends the insert, and retries it under the same claims for as long as it is known to have
   * stored nothing. New claims would never pass the fence on a replica that always lags. Throws
   * {@link FencedException} if another task has claimed one of the streams.
   *
   * @param claimed whether the claims have already been sent to the store
   */
  void send(AppendStore store, StreamStates all, boolean claimed, Retrier retrier) {
    if (!claimed) {
      store.claim(claims);
    }
    while (true) {
      try {
        boolean stored = insert.send();
        IntStream.range(0, streams.size())
            .forEach(i -> streams.get(i).passed(claims.get(i).intent(), stored));
        if (stored) {
          retrier.succeeded();
        }
        return;
      } catch (FencedException e) {
        Map<InsertIntent.Stream, InsertIntent> shown = all.newestOf(streams);
        if (claims.stream().anyMatch(claim -> isLost(claim, shown.get(claim.intent().stream())))) {
          throw e;
        }
        store.checkNotTaken(streams.get(0).stream().table());
        retrier.backOff(StreamState.missingIntent(claims.get(0).intent()));
        // No other task has claimed the streams, so a replica that lacked the previous intent has
        // rejected the claim.
        store.claim(claims);
      } catch (OutageException e) {
        if (!insert.isRetriable()) {
          throw e;
        }
        retrier.backOff(e);
      }
    }
  }

  private static boolean isLost(InsertIntent.Claim claim, @Nullable InsertIntent shown) {
    InsertIntent previous = claim.previous();
    return shown != null
        && !shown.equals(claim.intent())
        && (previous == null
            || shown.sequence() > previous.sequence()
            || (shown.sequence() == previous.sequence()
                && !shown.token().equals(previous.token())));
  }
}
