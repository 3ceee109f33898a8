package io.tenon.connect.core.join.cache;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.config.Durations;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.OptionGroup;
import java.time.DateTimeException;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** The options of a FULL cache. */
record FullCacheOptions(ReloadSchedule schedule, long maxBytes) implements CacheOptions {
  static final String MAX_BYTES = "lookup.full-cache.max-bytes";

  private static final String STRATEGY = "lookup.full-cache.reload-strategy";
  private static final String INTERVAL = "lookup.full-cache.periodic-reload.interval";
  private static final String MODE = "lookup.full-cache.periodic-reload.schedule-mode";
  private static final String TIME = "lookup.full-cache.timed-reload.iso-time";
  private static final String DAYS = "lookup.full-cache.timed-reload.interval-in-days";

  /** The default limit is the heap divided by this. A reload holds two snapshots at once. */
  private static final int HEAP_SHARE = 8;

  private enum Strategy {
    PERIODIC,
    TIMED
  }

  private enum Mode {
    FIXED_DELAY,
    FIXED_RATE
  }

  static void define(OptionGroup group) {
    group
        .choice(
            STRATEGY,
            Strategy.class,
            Strategy.PERIODIC,
            "Reload at an interval, or at a time of day.")
        .optional(
            INTERVAL,
            ConfigDef.Type.STRING,
            null,
            OptionGroup.parsedBy(Durations::parse),
            "The interval, which `periodic` needs.")
        .choice(
            MODE,
            Mode.class,
            Mode.FIXED_DELAY,
            "Whether it runs from the end of a load or from its start.")
        .optional(
            TIME,
            ConfigDef.Type.STRING,
            null,
            OptionGroup.parsedBy(text -> timed(text, ZoneOffset.UTC, 1)),
            "The time, which `timed` needs: `02:30` in `db.timezone`, or `02:30+01:00`.")
        .optional(
            DAYS,
            ConfigDef.Type.INT,
            1,
            ConfigDef.Range.between(1, 3650),
            "The days between timed reloads.")
        .optional(
            MAX_BYTES,
            ConfigDef.Type.LONG,
            null,
            OptionGroup.positive(),
            "The most heap that the table may take, by estimate. By default an eighth of the"
                + " worker's.")
        .shownWith(CACHE, List.of("full"), STRATEGY, INTERVAL, MODE, TIME, DAYS, MAX_BYTES);
  }

  static FullCacheOptions of(AbstractConfig config, ZoneId zone) {
    Strategy strategy = OptionGroup.chosen(config, STRATEGY, Strategy.class);
    String option = strategy == Strategy.TIMED ? TIME : INTERVAL;
    String text = config.getString(option);
    if (text == null) {
      throw new OptionException(option, "a FULL cache needs it with " + STRATEGY + "=" + strategy);
    }
    return new FullCacheOptions(
        strategy == Strategy.TIMED
            ? timed(text, zone, config.getInt(DAYS))
            : new ReloadSchedule.Periodic(
                Durations.parse(text),
                OptionGroup.chosen(config, MODE, Mode.class) == Mode.FIXED_RATE),
        requireNonNullElse(
            config.getLong(MAX_BYTES), Runtime.getRuntime().maxMemory() / HEAP_SHARE));
  }

  private static ReloadSchedule timed(String text, ZoneId zone, int days) {
    try {
      TemporalAccessor time =
          DateTimeFormatter.ISO_TIME.parse(text.matches("\\d:.*") ? "0" + text : text);
      return new ReloadSchedule.Timed(
          LocalTime.from(time), requireNonNullElse(time.query(TemporalQueries.zone()), zone), days);
    } catch (DateTimeException e) {
      throw new IllegalArgumentException("expected a time such as 02:30 or 02:30+01:00", e);
    }
  }
}
