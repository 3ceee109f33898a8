package io.tenon.connect.jdbc.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.cdc.SourceEvent;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.version.LogCursor;
import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.fixture.SimulatedCapture;
import io.tenon.connect.localstack.fixture.SimulatedCapture.CapturedChange;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Any history that Debezium captures gives the source's table, and no replay changes that. */
class LogVersionsEquivalenceTest {
  @Provide
  Arbitrary<Engine> engines() {
    return Arbitraries.of(Engine.all());
  }

  @Property(seed = "7", tries = 8)
  void tableIsTheSources(
      @ForAll("engines") Engine engine, @ForAll SimulatedCapture.LogKind log, @ForAll long seed) {
    Random random = new Random(seed);
    SimulatedCapture source = new SimulatedCapture(log, random);
    List<CapturedChange> changes = new ArrayList<>(source.run(150));
    changes.addAll(shuffled(changes, random).subList(0, 20));
    TestDatabase db = new TestDatabase(engine);
    db.reset();
    try {
      db.execute("CREATE TABLE t (id int PRIMARY KEY, n int, v bigint)");
      String[] options = {
        "insert.mode=upsert",
        "version.field=" + (log == SimulatedCapture.LogKind.POSTGRES ? "source.lsn" : "source"),
        "version.column=v"
      };
      SinkRun sink = db.intolerantSink(options);
      for (int offset = 0; offset < changes.size(); offset++) {
        sink.seek(offset).add(changes.get(offset).id(), changes.get(offset).json());
        if (random.nextInt(20) == 0) {
          sink.flush();
        } else if (random.nextInt(60) == 0) {
          sink.flush();
          db.closePlugins();
          sink = db.intolerantSink(options);
        }
      }
      sink.flush();

      assertThat(db.rows("SELECT id, n FROM t ORDER BY id")).isEqualTo(source.rows());
    } finally {
      db.closePlugins();
    }
  }

  /** With no database, so that it can try many histories. */
  @Property(seed = "8", tries = 120)
  void versionsOrderEachKeyThoughPartitionsAreAdded(
      @ForAll SimulatedCapture.LogKind log, @ForAll long seed) {
    Random random = new Random(seed);
    SimulatedCapture source = new SimulatedCapture(log, random);
    Model model = new Model(random);

    source.run(100).forEach(change -> model.apply(change, 2));
    assertThat(model.rows()).isEqualTo(source.rows());
    List<CapturedChange> later = source.run(100);
    later.forEach(change -> model.apply(change, 3));
    assertThat(model.rows()).isEqualTo(source.rows());
  }

  @Property(seed = "9", tries = 120)
  void replaysInAnyOrderChangeNothingAndARereadFillsAnEmptyTable(
      @ForAll SimulatedCapture.LogKind log, @ForAll long seed) {
    Random random = new Random(seed);
    SimulatedCapture source = new SimulatedCapture(log, random);
    Model model = new Model(random);
    List<CapturedChange> changes = source.run(120);
    changes.forEach(change -> model.apply(change, 1));

    for (CapturedChange change : shuffled(changes, random)) {
      model.apply(change, 1);
      assertThat(model.rows()).as(change.json()).isEqualTo(source.rows());
    }
    model.offset = random.nextInt(changes.size());
    for (CapturedChange change : changes.subList((int) model.offset, changes.size())) {
      model.apply(change, 1);
      assertThat(model.rows()).as(change.json()).isEqualTo(source.rows());
    }

    model.emptyAndRewind();
    changes.forEach(change -> model.apply(change, 1));
    assertThat(model.rows()).isEqualTo(source.rows());
  }

  private static List<CapturedChange> shuffled(List<CapturedChange> changes, Random random) {
    List<CapturedChange> copy = new ArrayList<>(changes);
    Collections.shuffle(copy, random);
    return copy;
  }

  /** A table that keeps each key's last change of the highest version. Its task often restarts. */
  private static final class Model {
    private final Random random;
    private final Map<Integer, LogCursor> cursors = new HashMap<>();
    private final Map<Integer, BigInteger> versions = new HashMap<>();
    private final Map<Integer, Object> rows = new TreeMap<>();
    long offset;

    Model(Random random) {
      this.random = random;
    }

    void apply(CapturedChange change, int partitions) {
      if (random.nextInt(10) == 0) {
        cursors.replaceAll((partition, cursor) -> LogCursor.parse(cursor.text()));
      }
      Object event = Data.of(change.json()).value();
      BigInteger version =
          cursors
              .computeIfAbsent(change.id() % partitions, first -> LogCursor.start("t-" + first, ""))
              .next(SourceEvent.of(event, change.id()), offset++, null, cursors.values());
      if (version.compareTo(versions.getOrDefault(change.id(), BigInteger.ZERO)) >= 0) {
        versions.put(change.id(), version);
        rows.compute(change.id(), (id, stored) -> Rows.get(Rows.get(event, "after"), "n"));
      }
    }

    void emptyAndRewind() {
      versions.clear();
      rows.clear();
      offset = 0;
    }

    List<String> rows() {
      return rows.entrySet().stream().map(row -> row.getKey() + "|" + row.getValue()).toList();
    }
  }
}
