package io.tenon.connect.core.cdc;

import io.tenon.connect.core.value.Rows;
import java.math.BigInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns a change event's position in its database's log into one number that rises along the log.
 */
public final class LogPosition {
  private static final Pattern BINLOG_FILE = Pattern.compile(".*\\.(\\d{1,9})");
  private static final Pattern SQL_SERVER_LSN =
      Pattern.compile("(\\p{XDigit}{1,8}):(\\p{XDigit}{1,8}):(\\p{XDigit}{1,4})");

  /** PostgreSQL's {@code sequence}: the end of the previous transaction, and the event's LSN. */
  private static final Pattern SEQUENCE =
      Pattern.compile("\\[\\s*(?:null|\"(\\d{1,18})\")\\s*,\\s*(?:null|\"(\\d{1,18})\")\\s*]");

  private LogPosition() {}

  /**
   * Returns the position in Debezium's {@code source} for PostgreSQL, MySQL, MariaDB or SQL Server.
   * Returns null for any other database.
   */
  public static @Nullable Number of(@Nullable Object source) {
    if (Rows.get(source, "lsn") instanceof Number lsn) {
      return lsn;
    } else if (Rows.get(source, "file") instanceof String name
        && Rows.get(source, "pos") instanceof Number position) {
      return inBinlog(name, position.longValue());
    } else if (Rows.get(source, "commit_lsn") instanceof String commit) {
      return packed(commit).shiftLeft(Long.SIZE).or(packed(Rows.get(source, "change_lsn")));
    }
    // An incremental snapshot's row has no lsn, but its sequence has the stream's position.
    return inSequence(source, 2);
  }

  /**
   * Returns the LSN at which the previous transaction ended, or null unless PostgreSQL's {@code
   * source} gives it.
   */
  public static @Nullable Long previousCommit(@Nullable Object source) {
    return inSequence(source, 1);
  }

  private static @Nullable Long inSequence(@Nullable Object source, int part) {
    Matcher sequence = SEQUENCE.matcher(String.valueOf(Rows.get(source, "sequence")));
    return sequence.matches() && sequence.group(part) != null
        ? Long.valueOf(sequence.group(part))
        : null;
  }

  /** Returns null unless the file's name ends with its number, as in {@code binlog.000006}. */
  public static @Nullable Long inBinlog(String file, long position) {
    Matcher name = BINLOG_FILE.matcher(file);
    return name.matches() ? (Long.parseLong(name.group(1)) << Integer.SIZE) + position : null;
  }

  /**
   * Packs the three parts of a SQL Server LSN into 24, 32 and 8 bits, as ClickHouse's own connector
   * does. Slot numbers above 255 are stored as 255, so they tie, and the later row wins a tie.
   */
  private static BigInteger packed(@Nullable Object lsn) {
    Matcher parts = SQL_SERVER_LSN.matcher(String.valueOf(lsn));
    if (!parts.matches()) {
      return BigInteger.ZERO;
    }
    long block =
        (Long.parseLong(parts.group(2), 16) << Byte.SIZE)
            | Math.min(255, Long.parseLong(parts.group(3), 16));
    return new BigInteger(parts.group(1), 16).shiftLeft(40).or(BigInteger.valueOf(block));
  }
}
