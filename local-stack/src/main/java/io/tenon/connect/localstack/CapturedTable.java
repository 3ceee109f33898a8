package io.tenon.connect.localstack;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A seeded history of a table {@code (id, n)}, as Debezium would capture it: concurrent
 * transactions, snapshots of both kinds while some are open, restarts that send changes again, and
 * fail-overs to other positions. Real servers give such a mix only by chance.
 */
public final class CapturedTable {
  private static final int KEYS = 8;
  private static final int MAX_OPEN = 3;

  private final Log log;
  private final Random random;
  private final Map<Integer, Integer> rows = new TreeMap<>();
  private final List<Change> changes = new ArrayList<>();
  private final List<Change> sinceSnapshot = new ArrayList<>();
  private final List<Transaction> open = new ArrayList<>();
  private long position = (900L << Integer.SIZE) + 800;
  private long clock = 1_700_000_000_000L;
  private @Nullable Long lastCommit;
  private int server = 1;
  private int transactions;
  private int values;

  /** The source's kind of log. */
  public enum Log {
    POSTGRES,
    MYSQL,
    MARIADB_WITH_GTIDS
  }

  /** A record's key, and its value as JSON with single quotes. */
  public record Change(int id, String json) {}

  private record Write(int id, String op, @Nullable Integer value, long lsn, long time) {}

  private static final class Transaction {
    final List<Write> writes = new ArrayList<>();

    /** Where PostgreSQL has logged an insert that still waits for its key, or 0. */
    long waiting;
  }

  public CapturedTable(Log log, Random random) {
    this.log = log;
    this.random = random;
    for (int id = 0; id < KEYS; id += 2) {
      rows.put(id, ++values);
    }
    write();
    write();
    snapshot(false);
  }

  /** Runs for some steps, ends all transactions, and returns the records since the last call. */
  public List<Change> run(int steps) {
    for (int i = 0; i < steps; i++) {
      clock += random.nextInt(4) == 0 ? random.nextInt(900) : random.nextInt(2);
      int choice = random.nextInt(100);
      if (choice < 60) {
        write();
      } else if (choice < 88) {
        commitOne();
      } else if (choice < 93) {
        snapshot(choice < 91);
      } else if (choice < 98) {
        changes.addAll(
            sinceSnapshot.subList(random.nextInt(sinceSnapshot.size() + 1), sinceSnapshot.size()));
      } else {
        failOver();
      }
    }
    commitAll();
    List<Change> result = List.copyOf(changes);
    changes.clear();
    return result;
  }

  /** Each as {@code id|n}, in order. */
  public List<String> rows() {
    return rows.entrySet().stream().map(row -> row.getKey() + "|" + row.getValue()).toList();
  }

  private void write() {
    if (open.isEmpty() || (open.size() < MAX_OPEN && random.nextBoolean())) {
      open.add(new Transaction());
    }
    Transaction writer = open.get(random.nextInt(open.size()));
    int id = random.nextInt(KEYS);
    position += 32;
    if (open.stream().anyMatch(other -> !other.equals(writer) && lastWrite(other, id) != null)) {
      writer.waiting = position;
      return;
    }
    Write own = lastWrite(writer, id);
    boolean exists = own == null ? rows.containsKey(id) : own.value != null;
    String op = !exists ? "c" : random.nextInt(3) == 0 ? "d" : "u";
    long lsn = op.equals("c") && writer.waiting > 0 ? writer.waiting : position;
    writer.writes.add(new Write(id, op, op.equals("d") ? null : ++values, lsn, clock));
    writer.waiting = 0;
  }

  private static @Nullable Write lastWrite(Transaction transaction, int id) {
    return transaction.writes.stream()
        .filter(write -> write.id == id)
        .reduce((a, b) -> b)
        .orElse(null);
  }

  private void commitAll() {
    while (!open.isEmpty()) {
      commitOne();
    }
  }

  private void commitOne() {
    if (open.isEmpty()) {
      return;
    }
    transactions++;
    for (Write write : open.remove(random.nextInt(open.size())).writes) {
      position += log == Log.POSTGRES ? 0 : 32;
      String source =
          log == Log.POSTGRES
              ? "'ts_ms':" + clock + ",'lsn':" + write.lsn + "," + sequence(write.lsn)
              : "'ts_ms':" + write.time / 1000 * 1000 + "," + binlog(server);
      sinceSnapshot.add(emit(write.id, write.op, write.value, source));
      rows.compute(write.id, (id, stored) -> write.value);
    }
    position += 40;
    lastCommit = position;
  }

  /** It also repairs updates that were never captured. */
  private void snapshot(boolean incremental) {
    clock += 1000;
    position += 32;
    lastCommit = incremental ? lastCommit : null;
    rows.replaceAll((id, value) -> ++values);
    String place =
        log == Log.POSTGRES
            ? "'lsn':" + (incremental ? null : (Long) position) + "," + sequence(position)
            : binlog(0);
    String source = "'snapshot':'" + (incremental ? "incremental" : "true") + "','ts_ms':" + clock;
    rows.forEach((id, value) -> emit(id, "r", value, source + "," + place));
    sinceSnapshot.clear();
    if (incremental) {
      // The transaction that closes the chunk's window.
      position += 40;
      lastCommit = position;
    }
  }

  private void failOver() {
    commitAll();
    clock += 120_000;
    position = ((long) random.nextInt(1, 1000) << Integer.SIZE) + 800;
    lastCommit = null;
    server++;
    sinceSnapshot.clear();
  }

  private String sequence(long lsn) {
    String previous = lastCommit == null ? "null" : "\\'" + lastCommit + "\\'";
    return "'sequence':'[" + previous + ",\\'" + lsn + "\\']'";
  }

  private String binlog(int origin) {
    boolean gtid = log == Log.MARIADB_WITH_GTIDS && origin > 0;
    return "'file':'binlog.%06d','pos':%d,'server_id':%d,'gtid':%s"
        .formatted(
            position >> Integer.SIZE,
            (int) position,
            origin,
            gtid ? "'0-" + origin + "-" + transactions + "'" : null);
  }

  private Change emit(int id, String op, @Nullable Integer value, String source) {
    String after = value == null ? "null" : "{'id':" + id + ",'n':" + value + "}";
    Change change =
        new Change(id, "{'op':'" + op + "','after':" + after + ",'source':{" + source + "}}");
    changes.add(change);
    return change;
  }
}
