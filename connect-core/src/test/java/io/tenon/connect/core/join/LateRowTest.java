package io.tenon.connect.core.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.join.cache.MemoryTable;
import io.tenon.connect.core.stage.StageOutput;
import io.tenon.connect.core.time.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How long a join waits for rows that never come, as a transform and as a stage. */
class LateRowTest {
  private static final Duration TIMEOUT = Duration.ofMillis(200);
  private static final int RECORDS = 30;

  private final ManualClock clock = new ManualClock(Instant.parse("2024-01-10T12:00:00Z"));
  private final Join join = new Join(options(), new MemoryTable(), clock);

  @ParameterizedTest
  @CsvSource({
    "false, 0, 200",
    "true, 0, 200",
    "false, 150, 50",
    "true, 150, 50",
    "false, 200, 0",
    "true, 200, 0"
  })
  void waitEndsAtTheTimeoutAfterTheRecordsTimestamp(boolean inStage, long ageMs, long waitMs) {
    assertThat(timeToJoin(inStage, clock.millis() - ageMs)).hasMillis(waitMs);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void recordsFromTheFutureOrWithNoTimestampShareOneWait(boolean inStage) {
    assertThat(timeToJoin(inStage, clock.millis() + 60_000)).isEqualTo(TIMEOUT);

    clock.advance(TIMEOUT);

    assertThat(timeToJoin(inStage, null)).isEqualTo(TIMEOUT);
  }

  private Duration timeToJoin(boolean inStage, Long timestamp) {
    List<SinkRecord> records =
        LongStream.range(0, RECORDS)
            .mapToObj(
                id ->
                    new SinkRecord(
                        "t",
                        0,
                        null,
                        null,
                        null,
                        Map.of("id", id),
                        id,
                        timestamp,
                        TimestampType.CREATE_TIME))
            .toList();
    Instant start = clock.instant();
    assertThat(inStage ? applyAll(records) : records.stream().map(join::apply).toList())
        .hasSize(RECORDS)
        .allMatch(joined -> joined.value().toString().endsWith("v=null}"));
    return Duration.between(start, clock.instant());
  }

  private List<SinkRecord> applyAll(List<SinkRecord> records) {
    List<SinkRecord> results = new ArrayList<>();
    join.applyAll(
        records,
        new StageOutput<>() {
          @Override
          public void add(int index, SinkRecord result) {
            results.add(result);
          }

          @Override
          public void reject(int index, BadRecordException cause) {
            throw cause;
          }

          @Override
          public void flush() {}
        });
    return results;
  }

  private static JoinOptions options() {
    ConfigDef definition = new ConfigDef();
    JoinOptions.define(definition);
    Map<String, ?> settings =
        Map.of("on", "id=id", "lookup.miss.retry.timeout.ms", TIMEOUT.toMillis());
    return JoinOptions.of(new AbstractConfig(definition, settings, false), true);
  }
}
