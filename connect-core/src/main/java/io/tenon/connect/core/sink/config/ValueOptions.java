package io.tenon.connect.core.sink.config;

import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.OptionValues;
import io.tenon.connect.core.value.DebeziumJson;
import io.tenon.connect.core.value.Decimals;
import java.math.RoundingMode;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * The options of a sink that decide how an ambiguous value is read.
 *
 * @param rounding how a decimal with more digits than its column's scale is rounded
 * @param debezium how a change event that has no schema holds its decimals
 * @param rowsFromDebezium whether plain records are known to be the rows of change events too
 */
public record ValueOptions(RoundingMode rounding, DebeziumJson debezium, boolean rowsFromDebezium) {
  private static final String DECIMAL_MODE = "decimal.handling.mode";

  private enum Rounding {
    FAIL,
    HALF_UP,
    DOWN
  }

  private enum DecimalMode {
    PRECISE,
    STRING,
    DOUBLE
  }

  static void define(ConfigDef definition) {
    new OptionGroup(definition, "Decimals")
        .choice(
            Decimals.ROUNDING,
            Rounding.class,
            Rounding.FAIL,
            "Whether a number with more digits than its column's scale is a bad record, is rounded"
                + " half away from zero, or is cut.")
        .choice(
            DECIMAL_MODE,
            DecimalMode.class,
            null,
            "The option of this name in the Debezium connector that wrote the topic, if it wrote no"
                + " schemas. With `precise`, each column must have the scale of its source. If it"
                + " is not set, text that may be a decimal in base64 is a bad record.");
  }

  static ValueOptions of(AbstractConfig config) {
    RoundingMode rounding =
        switch (OptionGroup.chosen(config, Decimals.ROUNDING, Rounding.class)) {
          case FAIL -> RoundingMode.UNNECESSARY;
          case HALF_UP -> RoundingMode.HALF_UP;
          case DOWN -> RoundingMode.DOWN;
        };
    if (config.getString(DECIMAL_MODE) == null) {
      return new ValueOptions(rounding, DebeziumJson.UNSTATED, flattensEvents(config));
    }
    boolean precise =
        OptionGroup.chosen(config, DECIMAL_MODE, DecimalMode.class) == DecimalMode.PRECISE;
    return new ValueOptions(rounding, precise ? DebeziumJson.PRECISE : DebeziumJson.DIGITS, true);
  }

  private static boolean flattensEvents(AbstractConfig config) {
    return new InputSettings(OptionValues.submitted(config))
        .transforms().stream().anyMatch(InputSettings::flattensEvents);
  }
}
