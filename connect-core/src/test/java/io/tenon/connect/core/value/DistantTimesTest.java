package io.tenon.connect.core.value;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.failure.BadRecordException;
import java.time.ZoneOffset;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Infinite times, years outside 1 to 9999, and times of day outside one day. */
class DistantTimesTest {
  private static final Temporals TIMES =
      new Temporals(ZoneOffset.UTC, EpochUnit.parse("stated:microseconds"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MILLI_TIMESTAMP | 9223372036825200              | timestamp | infinity
          MILLI_TIMESTAMP | -9223372036832400             | timestamp | -infinity
          MICRO_TIMESTAMP | 9223372036825200000           | date      | infinity
          MICRO_TIMESTAMP | 9223372036825200              | timestamp | 2262-04-11T23:47:16.8252
          MICRO_TIMESTAMP | 253402300800000000            | timestamp | +10000-01-01T00:00:00
          MICRO_TIMESTAMP | 9223372036854775807           | timestamp | overflowed
          NANO_TIMESTAMP  | 9223372036854775807           | timestamp | infinity
          EPOCH_DAYS      | -2147472692                   | date      | infinity
          EPOCH_DAYS      | -2147472692                   | timestamp | infinity
          EPOCH_DAYS      | -2147472691                   | date      | -infinity
          EPOCH_DAYS      | -735160                       | date      | -0043-03-15
          ISO_DATE        | -5877611-06-21Z               | date      | infinity
          ISO_TIMESTAMP   | +294247-01-10T04:00:25.2Z     | timestamp | infinity
          ISO_TIMESTAMP   | -290308-12-21T19:59:27.6Z     | timestamp | -infinity
          debezium        | 9223372036825200              | timestamp | infinity
          debezium        | -2147472691                   | date      | -infinity
          debezium        | -735160                       | date      | -0043-03-15
          debezium        | 1700000000                    | date      | is outside the years
          debezium        | 253402300800000000            | timestamp | is outside the years
          debezium        | 253402300800000000            | stated    | +10000-01-01T00:00:00
          none            | 0044-03-15 12:00:00+01 BC     | timestamp | -0043-03-15T11:00:00
          none            | 5874897-12-31                 | date      | +5874897-12-31
          none            | 0000-01-01 BC                 | date      | no such date
          MICRO_TIME      | 129600000000                  | duration  | PT36H
          MICRO_TIME      | -3600000001                   | duration  | PT-1H-0.000001S
          MICRO_TIME      | 129600000000                  | time      | outside one day
          MICRO_DURATION  | 1500                          | duration  | PT0.0015S
          none            | -838:59:59                    | duration  | PT-838H-59M-59S
          none            | 1:15 pm                       | duration  | PT13H15M
          none            | P1DT1H                        | duration  | PT25H
          """)
  void valueIsReadOrRefused(String type, String given, String column, String expected) {
    Schema schema =
        switch (type) {
          case "none" -> null;
          case "debezium" -> DebeziumJson.UNSTATED.schema();
          default -> SchemaBuilder.int64().name(ConnectType.valueOf(type).schemaName());
        };
    ValueType target =
        switch (column) {
          case "date" -> TIMES.date();
          case "time" -> TIMES.time();
          case "duration" -> TIMES.duration();
          default -> TIMES.forColumn(column).timestamp();
        };
    Object value = given.matches("-?\\d+") ? Long.valueOf(given) : given;

    try {
      assertThat(Scalars.toText(target.from(schema).apply(value), null)).isEqualTo(expected);
    } catch (BadRecordException e) {
      assertThat(e).hasMessageContaining(expected);
    }
  }
}
