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
 * A time or a number below which no transaction can still commit a row.
 *
 * <p>A transaction draws its cursor value when it runs, and commits later. So a value is first only
 * proposed, and becomes the watermark once every transaction that was open at that moment has
 * ended. Transactions that begin afterwards draw later times or higher numbers, and need not be
 * waited for.
 */
final class SafeWatermark {
  /** When this many proposals are waiting, a new proposal replaces the newest one. */
  private static final int MAX_PROPOSALS = 64;

  private final Deque<Proposal> proposals = new ArrayDeque<>();
  private @Nullable Object safe;
  private @Nullable Hold hold;

  /**
   * A session that holds the watermark back, and for how long it has done so by the server's clock.
   */
  record Hold(String session, Duration duration) {}

  private static final class Proposal {
    private final Object value;
    private final Instant startedBy;

    /**
     * The session of each transaction that must end first, by the transaction's id. Null until the
     * server's list of transactions is complete up to {@code startedBy}.
     */
    private @Nullable Map<String, String> awaited;

    /** The ids of the awaited transactions that had not been prepared for a two-phase commit. */
    private final Set<String> unprepared = new HashSet<>();

    Proposal(Object value, Instant at) {
      this.value = value;
      this.startedBy = at;
    }
  }

  /**
   * Proposes a value. Every transaction that could still write a row behind it begins no later than
   * {@code startedBy}, by the server's clock.
   */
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
   * Updates the proposals from the transactions that are open now, and returns whether the
   * watermark has advanced.
   *
   * @param relations only transactions that write to one of these relations are waited for. If the
   *     set is empty, all transactions are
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
        // A transaction changes its id when it is prepared, so one that has left the list may now
        // be any of the prepared transactions.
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

  /** The watermark, or null until a proposal has become safe. */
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
