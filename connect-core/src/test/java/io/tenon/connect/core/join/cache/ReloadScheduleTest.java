package io.tenon.connect.core.join.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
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
    CacheOptions options = CacheSettings.parse("full", "~" + settings.replace(",", ";~"));
    ReloadSchedule schedule = ((FullCacheOptions) options).schedule();
    Instant noon = Instant.parse("2024-03-30T12:00:00Z");

    assertThat(schedule.next(noon, noon.plusSeconds(60), afterFirst)).isEqualTo(next);
  }
}
