package io.tenon.connect.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.clickhouse.Gateway.Kind;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/**
 * Tasks die at random requests, which may reach the server long after. Each record is stored once.
 */
class CrashEquivalenceTest {
  private static final int RECORDS = 30;

  private final TestServer db = new TestServer();

  @Property(seed = "3", tries = 8)
  void eachRecordIsStoredOnce(@ForAll Random random) {
    db.open();
    try {
      db.execute(
          "CREATE TABLE t (id Int32) ENGINE = MergeTree PARTITION BY id % 3 ORDER BY id"
              + (random.nextBoolean() ? "" : TestServer.WINDOW));
      List<Gateway.Fault> stalled = new ArrayList<>();
      int committed = 0;
      int written = 0;
      int foreign = 0;
      while (written < RECORDS) {
        Gateway gateway = db.gateway();
        SinkRun sink = db.intolerantSink("name=c", gateway.option(), "linger.ms=0").seek(committed);
        int next = committed;
        for (int end = written + 1; next < end; ) {
          next = poll(sink, next, 1 + random.nextInt(6));
        }
        next = poll(sink, next, 6);
        sink.flush();
        if (!stalled.isEmpty() && random.nextBoolean()) {
          stalled.remove(random.nextInt(stalled.size())).release();
        }
        Gateway.Fault fault =
            gateway.on(
                List.of(Gateway.CLAIM, Gateway.ROWS, Gateway.FINISH).get(random.nextInt(3)),
                random.nextBoolean() ? Kind.HOLD : Kind.LOSE_REPLY);
        committed = random.nextInt(committed, next + 1);
        written = poll(sink, next, 1 + random.nextInt(6));
        fault.await();
        sink.close();
        stalled.add(fault);
        if (random.nextBoolean()) {
          db.execute("INSERT INTO t VALUES (" + --foreign + ")", "OPTIMIZE TABLE t FINAL");
        }
      }
      SinkRun last = db.intolerantSink("name=c").seek(committed);
      poll(last, committed, written - committed);
      last.flush();
      stalled.forEach(Gateway.Fault::release);

      assertThat(db.all())
          .isEqualTo(IntStream.range(foreign, written).mapToObj(Integer::toString).toList());
    } finally {
      db.close();
    }
  }

  private static int poll(SinkRun sink, int first, int count) {
    IntStream.range(first, first + count).forEach(id -> sink.add(null, "{'id':" + id + "}"));
    sink.put();
    return first + count;
  }
}
