package io.tenon.connect.jdbc.lookup;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReloadScheduleTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          periodic-reload.interval=10 min                                           | false | 2024-03-30T12:11:00Z
          periodic-reload.interval=10 min,periodic-reload.schedule-mode=FIXED_RATE  | false | 2024-03-30T12:10:00Z
          reload-strategy=TIMED,timed-reload.iso-time=14:00                         | true  | 2024-03-30T13:00:00Z
          reload-strategy=TIMED,timed-reload.iso-time=9:00                          | false | 2024-03-31T07:00:00Z
          reload-strategy=TIMED,timed-reload.iso-time=12:00Z,timed-reload.interval-in-days=3 | true  | 2024-03-31T12:00:00Z
          reload-strategy=TIMED,timed-reload.iso-time=12:00Z,timed-reload.interval-in-days=3 | false | 2024-04-02T12:00:00Z
          """)
  void loadFromNoonForAMinuteIsFollowedOnTime(String settings, boolean afterFirst, Instant next) {
    Map<String, String> options =
        new HashMap<>(
            Map.of(
                "connection.url",
                "unused",
                "table",
                "t",
                "on",
                "a=b",
                "lookup.cache",
                "FULL",
                "db.timezone",
                "Europe/Paris"));
    Stream.of(settings.split(","))
        .map(setting -> setting.split("="))
        .forEach(parts -> options.put("lookup.full-cache." + parts[0], parts[1]));
    ReloadSchedule schedule =
        ((FullCacheOptions) JdbcLookupOptions.of(options, false).cache()).schedule();
    Instant noon = Instant.parse("2024-03-30T12:00:00Z");

    assertThat(schedule.next(noon, noon.plusSeconds(60), afterFirst)).isEqualTo(next);
  }
}
