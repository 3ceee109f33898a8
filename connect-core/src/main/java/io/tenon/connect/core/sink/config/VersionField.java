package io.tenon.connect.core.sink.config;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.LogPosition;
import io.tenon.connect.core.cdc.Placeholders;
import io.tenon.connect.core.cdc.SourceEvent;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.FieldPath;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code version.field}. In a change event, a path that starts with {@code source} or {@code
 * after} is read from the envelope, and any other from the row. For one thread.
 */
public final class VersionField {
  private static final String SOURCE = Envelope.SOURCE;
  private static final String AFTER = Envelope.AFTER + ".";

  private final String text;
  private final FieldPath path;
  private final FieldPath pathInRow;
  private final boolean inSource;
  private final boolean inEnvelope;
  private final boolean logPosition;
  private final boolean logTime;

  public VersionField(String text) {
    this.text = text;
    String lower = text.toLowerCase(Locale.ROOT);
    inSource = (lower + ".").startsWith(SOURCE + ".");
    inEnvelope = isInEnvelope(text);
    logPosition = isLogPosition(text);
    logTime = isLogTime(text);
    path = FieldPath.parse(text);
    pathInRow = lower.startsWith(AFTER) ? FieldPath.parse(text.substring(AFTER.length())) : path;
  }

  /**
   * A version in the envelope shows that the topic holds change events, so a tombstone only repeats
   * the delete event before it.
   */
  public boolean skipsTombstones() {
    return inEnvelope;
  }

  /** Throws {@link IllegalArgumentException} for text that cannot be a {@code version.field}. */
  static void check(String text) {
    FieldPath.parse(text);
    if (text.matches("(?i)source\\.(file|pos|row|gtid|txId|sequence)")) {
      throw new IllegalArgumentException(
          text + " does not rise with each change of a row; set version.field=source");
    }
  }

  /** Whether only a change event can have this path. */
  static boolean isInEnvelope(String path) {
    return path.matches("(?i)source|(source|after)\\..*");
  }

  public static boolean isLogPosition(String path) {
    return path.equalsIgnoreCase(SOURCE) || path.equalsIgnoreCase("source.lsn");
  }

  public static boolean isLogTime(String path) {
    return path.matches("(?i)source\\.ts_[mun]s");
  }

  public boolean isOutsideRow() {
    return inSource || isOutsideValue(text);
  }

  /** Whether a delete has a version of its own. */
  public static boolean isOutsideRow(String path) {
    return new VersionField(path).isOutsideRow();
  }

  public boolean isLogPosition() {
    return logPosition;
  }

  public boolean followsLog() {
    return logPosition || logTime;
  }

  /**
   * The version that a change event states, if {@code LogVersions} can keep such versions in order.
   * Otherwise null.
   */
  public @Nullable SchemaAndValue readInLog(SinkRecord record, SourceEvent source) {
    if (!followsLog() || !source.isInLog()) {
      return null;
    } else if (logPosition) {
      return new SchemaAndValue(null, source.sampleVersion());
    }
    SchemaAndValue time = read(record, null);
    return Numbers.isWhole(time.value()) ? time : null;
  }

  /** The version in a delete event's {@code before}, unless that may be a placeholder. */
  public @Nullable SchemaAndValue readFormer(SinkRecord record) {
    Object before = Envelope.before(record.value());
    if (before == null) {
      return null;
    }
    try {
      SchemaAndValue version = pathInRow.read(record, before);
      return Placeholders.matches(version.value()) ? null : version;
    } catch (BadRecordException | MisconfigurationException onlyTheKey) {
      return null;
    }
  }

  /** Whether even a tombstone can have this path. */
  static boolean isOutsideValue(String path) {
    return path.matches("(?i)key|(key|header)\\..*");
  }

  /** Reads the version. The row is the one inside a change event, or else the record's value. */
  public SchemaAndValue read(SinkRecord record, @Nullable Object row) {
    Object value = record.value();
    // A filter's tombstone carries a row too, though its value is null.
    boolean enveloped = !inSource && (value == null ? row != null : Envelope.isChangeEvent(value));
    SchemaAndValue version =
        enveloped
            ? pathInRow.read(record, requireNonNullElse(row, Map.of()))
            : path.read(record, requireNonNullElse(value, Map.of()));
    if (text.equalsIgnoreCase(SOURCE) && Rows.isRow(version.value())) {
      version = new SchemaAndValue(null, LogPosition.of(version.value()));
    }
    if (version.value() == null) {
      throw new BadRecordException(
          "the record has nothing at version.field="
              + text
              + (value == null
                  ? ". A tombstone's version can only be in its key or a header; for change events,"
                      + " start the path with source or after"
                  : ""));
    }
    return version;
  }
}
