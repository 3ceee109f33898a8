package io.tenon.connect.core.cdc;

import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.Rows;
import java.math.BigInteger;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * When and where a change was made, according to the {@code source} block of a Debezium change
 * event. A number that the block lacks is -1.
 *
 * @param name the capturing connector's {@code topic.prefix}
 * @param position the event's position in the log, as {@link LogPosition} reads it
 * @param commit a position that rises in commit order. PostgreSQL logs a change long before its
 *     commit, so for PostgreSQL this is the end of the previous transaction. A connector's first
 *     transaction has no such position
 * @param time by the database's clock, except that an incremental snapshot uses the connector's
 * @param server the server on which a MySQL or MariaDB transaction ran, or empty
 * @param transaction the transaction's number in the GTID, or 0
 * @param keyHash a hash of the key for a create or a delete on PostgreSQL, and otherwise 0
 */
public record SourceEvent(
    String name,
    LogFormat format,
    Kind kind,
    BigInteger position,
    BigInteger commit,
    long time,
    String server,
    long transaction,
    int keyHash) {
  public static final BigInteger NONE = BigInteger.valueOf(-1);

  /** MySQL's {@code uuid:number}, or MariaDB's {@code domain-server-number}. */
  private static final Pattern GTID = Pattern.compile("(.+)[:-](\\d{1,18})");

  /** The kind of log. */
  public enum LogFormat {
    POSTGRES,
    /** From a Debezium older than 1.5, which sends no {@code sequence}. */
    POSTGRES_WITHOUT_COMMITS,
    BINLOG,
    SQL_SERVER,
    OTHER
  }

  /** What the event does. */
  public enum Kind {
    CREATE,
    UPDATE,
    DELETE,
    /** A row of an initial or a blocking snapshot. */
    SNAPSHOT,
    INCREMENTAL_SNAPSHOT
  }

  /** Reads a change event that writes or deletes a row. */
  public static SourceEvent of(Object envelope, @Nullable Object key) {
    Object source = Envelope.source(envelope);
    LogFormat format = formatOf(source);
    Kind kind = kindOf(envelope, source);
    BigInteger position = wholeNumber(LogPosition.of(source));
    boolean postgres = format == LogFormat.POSTGRES || format == LogFormat.POSTGRES_WITHOUT_COMMITS;
    BigInteger commit = postgres ? wholeNumber(LogPosition.previousCommit(source)) : position;
    boolean read = kind == Kind.SNAPSHOT || kind == Kind.INCREMENTAL_SNAPSHOT;
    Matcher gtid = gtidOf(read ? null : source);
    String server =
        gtid == null ? Objects.toString(Rows.get(source, "server_id"), "") : gtid.group(1);
    return new SourceEvent(
        Objects.toString(Rows.get(source, "name"), "").intern(),
        format,
        kind,
        read ? position.max(commit) : position,
        commit,
        wholeNumber(Rows.get(source, "ts_ms")).longValue(),
        read ? "" : server.intern(),
        gtid == null ? 0 : Long.parseLong(gtid.group(2)),
        postgres && (kind == Kind.CREATE || kind == Kind.DELETE) ? hashOf(key) : 0);
  }

  /** Whether a {@code LogCursor} can give the event a version. */
  public boolean isInLog() {
    return position.signum() >= 0
        || (kind == Kind.INCREMENTAL_SNAPSHOT && format != LogFormat.OTHER);
  }

  /**
   * The position, or if there is none, a number of the same width. A new table takes its version
   * column's type from this.
   */
  public Number sampleVersion() {
    if (position.signum() >= 0) {
      return narrowed(position);
    }
    return format == LogFormat.SQL_SERVER
        ? BigInteger.ONE.shiftLeft(Long.SIZE * 2 - 1)
        : (Number) 0L;
  }

  /** Returns a {@link Long} if the version fits in 64 bits. */
  public static Number narrowed(BigInteger version) {
    return version.bitLength() < Long.SIZE ? (Number) version.longValue() : version;
  }

  public boolean isSnapshotRow() {
    return kind == Kind.SNAPSHOT || kind == Kind.INCREMENTAL_SNAPSHOT;
  }

  public boolean hasCommit() {
    return commit.signum() >= 0;
  }

  /** The furthest position that the log is known to have reached when the event was committed. */
  public BigInteger furthestPosition() {
    return position.max(commit);
  }

  /** The hash is stored, so it must be the same in every JVM. A Struct's own hash code is not. */
  private static int hashOf(@Nullable Object key) {
    return key == null ? 0 : Json.write(key, null).hashCode();
  }

  private static @Nullable Matcher gtidOf(@Nullable Object source) {
    Matcher gtid = Rows.get(source, "gtid") instanceof String text ? GTID.matcher(text) : null;
    return gtid != null && gtid.matches() ? gtid : null;
  }

  private static LogFormat formatOf(@Nullable Object source) {
    if (Rows.get(source, "file") != null) {
      return LogFormat.BINLOG;
    } else if (Rows.get(source, "commit_lsn") != null) {
      return LogFormat.SQL_SERVER;
    } else if (Rows.get(source, "lsn") instanceof Number) {
      return Rows.get(source, "sequence") == null
          ? LogFormat.POSTGRES_WITHOUT_COMMITS
          : LogFormat.POSTGRES;
    }
    return switch (Objects.toString(Rows.get(source, "connector"), "")) {
      case "mysql", "mariadb" -> LogFormat.BINLOG;
      case "sqlserver" -> LogFormat.SQL_SERVER;
      case "postgresql", "" -> LogFormat.POSTGRES;
      default -> LogFormat.OTHER;
    };
  }

  private static Kind kindOf(Object envelope, @Nullable Object source) {
    if ("incremental".equals(Rows.get(source, "snapshot"))) {
      return Kind.INCREMENTAL_SNAPSHOT;
    }
    return switch (Operation.of(envelope)) {
      case CREATE -> Kind.CREATE;
      case DELETE -> Kind.DELETE;
      case READ -> Kind.SNAPSHOT;
      default -> Kind.UPDATE;
    };
  }

  private static BigInteger wholeNumber(@Nullable Object number) {
    if (number instanceof Long small) {
      return BigInteger.valueOf(small);
    }
    return number instanceof Number ? Numbers.toDecimal(number).toBigInteger() : NONE;
  }
}
