package io.tenon.connect.core.sink.evolution;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.sink.buffer.BufferedRecord;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * What the sink knows about the value that a column has in the source's rows from before the column
 * was added. The note is the column's comment, which the statement that makes the column sets. So
 * every task finds it in the table's description, also after a restart.
 *
 * @param since if the table has no such rows yet, the nanosecond at which an event with the column
 *     was captured
 * @param topic with {@code since}, the hash of that event's topic. Other topics of the table may
 *     come from sources that never had the column
 */
record OldValueNote(State state, long since, int topic) {
  static final OldValueNote ASSUMED = new OldValueNote(State.ASSUMED, -1, 0);
  static final OldValueNote WRONG = new OldValueNote(State.WRONG, -1, 0);

  private static final String FORMAT = " (Tenon Connect, format 1)";
  private static final Pattern TEXT =
      Pattern.compile(
          "(.+?)(?: before (\\d{1,12})\\.(\\d{9}) in topic (\\p{XDigit}{8}))?"
              + Pattern.quote(FORMAT));
  private static final long NANOS = 1_000_000_000;

  /** Users' tables store the texts, so they must not change. */
  enum State {
    /** Another partition may bring older rows, and no event gives their value. */
    UNKNOWN("Value unknown in rows from"),
    /** Another partition may bring older rows, whose value would be assumed. */
    TO_BE_ASSUMED("Value to be assumed in rows from"),
    /** Older rows have the schema's default, which may stand for one that the source computes. */
    ASSUMED("Value assumed in older rows"),
    /** Events have spoken against the value that older rows have. */
    WRONG("Value wrong in older rows");

    private final String text;

    State(String text) {
      this.text = text;
    }
  }

  /** Returns null for any other comment. */
  static @Nullable OldValueNote parse(@Nullable String comment) {
    Matcher parts = TEXT.matcher(comment == null ? "" : comment);
    if (!parts.matches()) {
      return null;
    }
    long since =
        parts.group(2) == null
            ? -1
            : Long.parseLong(parts.group(2)) * NANOS + Long.parseLong(parts.group(3));
    int topic = parts.group(4) == null ? 0 : Integer.parseUnsignedInt(parts.group(4), 16);
    return Stream.of(State.values())
        .filter(state -> state.text.equals(parts.group(1)))
        .map(state -> new OldValueNote(state, since, topic))
        .findAny()
        .orElse(null);
  }

  /** The note for the rows that the record's topic has from before that record. */
  static OldValueNote before(BufferedRecord record, State state) {
    return new OldValueNote(state, timeOf(record), hashOfTopic(record));
  }

  /** When the record's event was captured, in nanoseconds. It is negative if that is not known. */
  static long timeOf(BufferedRecord record) {
    return record.captureTime() < 0
        ? TimeUnit.MILLISECONDS.toNanos(record.timestamp)
        : record.captureTime();
  }

  String text() {
    return state.text
        + (since < 0
            ? ""
            : String.format(
                Locale.ROOT, " before %d.%09d in topic %08x", since / NANOS, since % NANOS, topic))
        + FORMAT;
  }

  /**
   * Whether a record that lacks the column is from before its addition, and neither from after its
   * drop nor from another topic.
   */
  boolean isAbout(BufferedRecord record) {
    long time = timeOf(record);
    return time >= 0 && time <= since && hashOfTopic(record) == topic;
  }

  /** The note once an older row is in the table. */
  OldValueNote withOldRows() {
    return state == State.UNKNOWN || state == State.WRONG ? WRONG : ASSUMED;
  }

  private static int hashOfTopic(BufferedRecord record) {
    CRC32 hash = new CRC32();
    hash.update(record.route.source().topic().getBytes(UTF_8));
    return (int) hash.getValue();
  }
}
