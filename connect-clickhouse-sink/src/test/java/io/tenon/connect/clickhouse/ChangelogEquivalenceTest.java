package io.tenon.connect.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Any changelog, in any batches and with any replays, gives the model's table. */
class ChangelogEquivalenceTest {
  private final TestServer db = new TestServer();

  private record Entry(int key, String name, long version) {}

  @Property(seed = "5", tries = 24)
  void tableIsTheModels(@ForAll Random random, @ForAll boolean byField) {
    db.open();
    try {
      db.upsertTable("id Int32, name String DEFAULT 'unnamed'", "ORDER BY id");
      db.execute("SYSTEM STOP MERGES t");
      List<Entry> log = new ArrayList<>();
      List<Long> versions = new ArrayList<>(LongStream.range(0, 40).boxed().toList());
      if (byField) {
        Collections.shuffle(versions, random);
      }
      versions.forEach(
          version ->
              log.add(
                  new Entry(
                      random.nextInt(6),
                      random.nextInt(4) == 0
                          ? null
                          : random.nextInt(5) == 0 ? "unnamed" : "n" + version,
                      version)));

      String[] options = {TestServer.UPSERT, "version.field=" + (byField ? "source.lsn" : "")};
      SinkRun task = db.intolerantSink(options);
      for (int next = 0; next < log.size(); ) {
        int start = random.nextInt(3) == 0 ? random.nextInt(next + 1) : next;
        int end = Math.min(log.size(), start + 1 + random.nextInt(15));
        // Records come again from another task, which gives them the versions that they had.
        SinkRun sink = (start < next ? db.intolerantSink(options) : task).seek(start);
        log.subList(start, end)
            .forEach(entry -> sink.add(entry.key, value(entry, byField || random.nextBoolean())));
        sink.flush();
        next = Math.max(next, end);
      }

      Map<Integer, String> model = new TreeMap<>();
      log.stream()
          .sorted(Comparator.comparing(Entry::version))
          .forEach(entry -> model.put(entry.key, entry.name));
      List<String> expected =
          model.entrySet().stream()
              .filter(row -> row.getValue() != null)
              .map(row -> row.getKey() + "|" + row.getValue())
              .toList();
      assertThat(db.live()).isEqualTo(expected);
      db.execute("SYSTEM START MERGES t", "OPTIMIZE TABLE t FINAL");
      assertThat(db.live()).isEqualTo(expected);
    } finally {
      db.close();
    }
  }

  private static String value(Entry entry, boolean enveloped) {
    String row =
        entry.name == null
            ? null
            : entry.name.equals("unnamed") ? "{}" : "{'name':'" + entry.name + "'}";
    if (!enveloped) {
      return row;
    }
    return (row == null ? "{'op':'d','before':null" : "{'op':'u','after':" + row)
        + ",'source':{'lsn':"
        + entry.version
        + "}}";
  }
}
