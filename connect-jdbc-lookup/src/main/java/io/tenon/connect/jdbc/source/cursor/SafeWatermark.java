package io.tenon.connect.jdbc.source.cursor;

import io.tenon.connect.jdbc.dialect.OpenTransactions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How far a cursor may go. A time or a number is proposed, and becomes safe once all work that was
 * in progress then has ended: whatever starts later gets a later time, or a higher number.
 */
public final class SafeWatermark {
  /** Beyond this, a new proposal takes the place of the last. */
  private static final int MAX_PROPOSALS = 64;

  private final Deque<Proposal> proposals = new ArrayDeque<>();
  private @Nullable Object safe;
  private @Nullable Hold hold;

  /** A session that keeps the cursor back, and since when, on the server's clock. */
  public record Hold(String session, Duration duration) {}

  private static final class Proposal {
    private final Object value;
    private final Instant startedBy;

    /** Null until the work that had begun by then shows as transactions. */
    private @Nullable Map<String, String> awaited;

    /** Those of the awaited transactions that were not prepared when they were last seen. */
    private final Set<String> unprepared = new HashSet<>();

    Proposal(Object value, Instant at) {
      this.value = value;
      this.startedBy = at;
    }
  }

  /** All work that could write behind the value has begun by the time given. */
  void propose(Object value, Instant at) {
    Proposal last = proposals.peekLast();
    if (!value.equals(last == null ? safe : last.value)) {
      if (proposals.size() == MAX_PROPOSALS) {
        proposals.removeLast();
      }
      proposals.add(new Proposal(value, at));
    }
  }

  /**
   * Returns whether a proposal has become safe.
   *
   * @param relations as in {@link io.tenon.connect.jdbc.dialect.CursorOrigin}
   */
  boolean observe(OpenTransactions transactions, Set<Long> relations) {
    Map<String, String> open = new HashMap<>();
    Map<String, String> prepared = new HashMap<>();
    for (OpenTransactions.Writer writer : transactions.writers()) {
      if (relations.isEmpty() || !Collections.disjoint(relations, writer.relations())) {
        open.put(writer.id(), writer.session());
        if (writer.prepared()) {
          prepared.put(writer.id(), writer.session());
        }
      }
    }
    for (Proposal proposal : proposals) {
      if (proposal.awaited != null) {
        proposal.awaited.keySet().retainAll(open.keySet());
        // A transaction that seems to have ended may be one of the prepared ones now.
        if (proposal.unprepared.retainAll(open.keySet())) {
          proposal.awaited.putAll(prepared);
        }
      } else if (!transactions.completeBefore().isBefore(proposal.startedBy)) {
        proposal.awaited = new HashMap<>(open);
        proposal.unprepared.addAll(open.keySet());
        proposal.unprepared.removeAll(prepared.keySet());
      }
    }
    boolean moved = false;
    while (!proposals.isEmpty() && Map.of().equals(proposals.getFirst().awaited)) {
      safe = proposals.removeFirst().value;
      moved = true;
    }
    hold = findHold(transactions);
    return moved;
  }

  /** Null before any is. */
  @Nullable Object safe() {
    return safe;
  }

  boolean isWaiting() {
    return !proposals.isEmpty();
  }

  @Nullable Hold hold() {
    return hold;
  }

  private @Nullable Hold findHold(OpenTransactions transactions) {
    Proposal first = proposals.peekFirst();
    if (first != null && first.awaited != null) {
      return new Hold(
          first.awaited.values().iterator().next(),
          Duration.between(first.startedBy, transactions.serverTime()));
    }
    String session = transactions.oldestSession();
    return session == null || (first == null && !(safe instanceof Instant))
        ? null
        : new Hold(
            session, Duration.between(transactions.completeBefore(), transactions.serverTime()));
  }
}
