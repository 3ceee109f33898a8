package io.tenon.connect.jdbc.source.cursor;

import static io.tenon.connect.jdbc.dialect.Polling.Cursor.ID;
import static io.tenon.connect.jdbc.dialect.Polling.Cursor.TIME;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.jdbc.dialect.OpenTransactions;
import io.tenon.connect.jdbc.dialect.Polling;
import io.tenon.connect.jdbc.source.config.SourceOptions;
import io.tenon.connect.jdbc.source.cursor.SimulatedServer.Transaction;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/**
 * The watermark's guarantee, under random interleavings of three writers and the source's polls.
 */
class LateCommitTest {
  private static final int WRITERS = 3;
  private static final SourceOptions OPTIONS = SimulatedServer.options();

  enum Action {
    BEGIN,
    DRAW,
    PREPARE,
    COMMIT,
    ROLL_BACK,
    WAIT,
    READ_HIGHEST,
    POLL,
    RECHECK
  }

  /** An action that is impossible in the writer's state does nothing. Only WAIT takes time. */
  record Step(Action action, int writer, int millis) {}

  @Provide
  Arbitrary<List<Step>> steps() {
    return Combinators.combine(
            Arbitraries.of(Action.class),
            Arbitraries.integers().between(0, WRITERS - 1),
            Arbitraries.of(1, 400, 1000, 2500))
        .as(Step::new)
        .list()
        .ofMinSize(20)
        .ofMaxSize(200);
  }

  @Property(tries = 1000, seed = "1")
  void noRowCommitsBehindTheWatermarkAndTheWatermarkPassesEveryRowInTheEnd(
      @ForAll Polling.Cursor cursor,
      @ForAll boolean showsStartTimes,
      @ForAll boolean wholeSeconds,
      @ForAll boolean wrongZone,
      @ForAll("steps") List<Step> steps) {
    History history = new History(cursor, showsStartTimes, wholeSeconds, wrongZone);
    steps.forEach(history::run);

    for (int writer = 0; writer < WRITERS; writer++) {
      history.commit(writer);
    }
    // A time with no zone needs two polls: its highest value is safe a second after its proposal.
    for (int poll = 0; poll < 2; poll++) {
      history.server.advance(1000);
      history.readHighest();
      history.observe(true);
    }
    assertThat(history.committed).allMatch(history::isBehindWatermark);
  }

  /** One table, its writers, and the source's bound on its cursor. */
  private static final class History {
    private final SimulatedServer server = new SimulatedServer();
    private final CursorUpperBound bound = new CursorUpperBound(OPTIONS);
    private final Map<Integer, Transaction> open = new HashMap<>();
    private final Map<Integer, Object> drawn = new HashMap<>();
    private final TreeSet<Object> committed = new TreeSet<>();
    private final Polling.Cursor cursor;
    private final boolean showsStartTimes;
    private final ChronoUnit precision;
    private final ZoneOffset writersZone;
    private long sequence;
    private Object highest;

    History(
        Polling.Cursor cursor, boolean showsStartTimes, boolean wholeSeconds, boolean wrongZone) {
      this.cursor = cursor;
      this.showsStartTimes = showsStartTimes;
      precision = wholeSeconds ? ChronoUnit.SECONDS : ChronoUnit.MILLIS;
      writersZone = ZoneOffset.ofHours(wrongZone ? -5 : 0);
    }

    void run(Step step) {
      int writer = step.writer();
      switch (step.action()) {
        case BEGIN -> begin(writer);
        case DRAW -> draw(writer);
        case PREPARE -> begin(writer).prepare();
        case COMMIT -> commit(writer);
        case ROLL_BACK -> end(writer);
        case WAIT -> server.advance(step.millis());
        case READ_HIGHEST -> readHighest();
        case POLL -> observe(true);
        case RECHECK -> observe(false);
      }
    }

    Transaction begin(int writer) {
      return open.computeIfAbsent(writer, absent -> server.begin());
    }

    /** A time is that of the transaction's start, which is the earliest that it can write. */
    void draw(int writer) {
      Transaction transaction = begin(writer);
      if (!transaction.isPrepared() && !drawn.containsKey(writer)) {
        Instant time = transaction.began.truncatedTo(precision);
        drawn.put(
            writer,
            switch (cursor) {
              case ID -> Long.valueOf(++sequence);
              case TIME -> time;
              case LOCAL_TIME -> LocalDateTime.ofInstant(time, writersZone);
            });
      }
    }

    void commit(int writer) {
      Object value = drawn.get(writer);
      if (value != null) {
        assertThat(isBehindWatermark(value))
            .as("%s commits behind %s", value, bound.limit(cursor))
            .isFalse();
        committed.add(value);
      }
      end(writer);
    }

    void end(int writer) {
      begin(writer).end();
      open.remove(writer);
      drawn.remove(writer);
    }

    void readHighest() {
      highest = bound.needsHighest(cursor) && !committed.isEmpty() ? committed.last() : null;
    }

    void observe(boolean polling) {
      OpenTransactions transactions =
          showsStartTimes && cursor != ID ? server.byStartTime() : server.byId();
      if (polling) {
        bound.propose(cursor, highest, transactions);
      }
      bound.observe(transactions, Set.of());
    }

    /** Whether a page that was read now would include a row with this value. */
    boolean isBehindWatermark(Object value) {
      Object limit = bound.limit(cursor);
      if (limit == null) {
        return false;
      } else if (cursor == ID) {
        return (Long) value <= (Long) limit;
      }
      return cursor == TIME
          ? ((Instant) value).isBefore((Instant) limit)
          : ((LocalDateTime) value).isBefore((LocalDateTime) limit);
    }
  }
}
