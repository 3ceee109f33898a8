package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.stage.StageChain;
import io.tenon.connect.core.stage.StageOutput;
import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.process.Unchecked;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;

/** Runs a lookup as a transform or as a stage, and reads its metrics. */
public final class Lookups {
  public static final String PARTIAL = "lookup.cache=PARTIAL;lookup.partial-cache.max-rows=100";
  static final String FULL = "lookup.cache=FULL;lookup.full-cache.periodic-reload.interval=1 h";

  private Lookups() {}

  /** Each setting may be several, with semicolons between them. */
  static String[] split(String... settings) {
    return Stream.of(settings)
        .flatMap(setting -> Stream.of(setting.split(";(?=[\\w.-]+=)")))
        .toArray(String[]::new);
  }

  /** A connector's options for one more stage, which looks the test's database up. */
  public static String[] asStage(TestDatabase db, String alias, String... settings) {
    Map<String, String> options = db.options(split(settings));
    options.put("type", JdbcLookup.class.getName());
    return options.entrySet().stream()
        .map(option -> "stages." + alias + "." + option)
        .toArray(String[]::new);
  }

  /**
   * Gives what each batch becomes: each result as JSON, and each rejection as {@code bad: } and its
   * cause.
   */
  public static Function<List<SinkRecord>, List<String>> open(
      TestDatabase db, boolean inStage, String... settings) {
    if (!inStage) {
      JdbcLookup<SinkRecord> lookup = db.lookup(split(settings));
      return records ->
          records.stream().map(record -> apply(lookup, record)).filter(Objects::nonNull).toList();
    }
    Map<String, String> connector = db.options(asStage(db, "j", settings));
    connector.put("stages", "j");
    StageChain<SinkRecord> chain = db.closeLater(new StageChain<>(connector, new MetricGroup()));
    return records -> {
      List<String> outcomes = new ArrayList<>();
      chain.applyAll(
          records,
          new StageOutput<>() {
            @Override
            public void add(int index, SinkRecord result) {
              outcomes.add(Data.json(result));
            }

            @Override
            public void reject(int index, BadRecordException cause) {
              outcomes.add("bad: " + cause.getMessage());
            }

            @Override
            public void flush() {}
          });
      return outcomes;
    };
  }

  public static List<SinkRecord> records(Object... values) {
    return IntStream.range(0, values.length)
        .mapToObj(i -> Data.record("t", 0, i, i, values[i]))
        .toList();
  }

  public static long metric(String table, String name) {
    String bean = "io.tenon.connect:type=lookup,table=" + table + ",instance=0";
    return (Long)
        Unchecked.call(
            () ->
                ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(new ObjectName(bean), name));
  }

  public static void assertNoThreadIsLeft() {
    List<Thread> own =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().startsWith("tenon-"))
            .toList();
    own.forEach(thread -> Unchecked.run(() -> thread.join(5000)));
    assertThat(own)
        .filteredOn(Thread::isAlive)
        .extracting(thread -> thread + Arrays.toString(thread.getStackTrace()))
        .isEmpty();
  }

  private static String apply(JdbcLookup<SinkRecord> lookup, SinkRecord record) {
    try {
      SinkRecord result = lookup.apply(record);
      return result == null ? null : Data.json(result);
    } catch (DataException e) {
      return "bad: " + e.getMessage().replaceFirst("^t-0@\\d+: ", "");
    }
  }
}
