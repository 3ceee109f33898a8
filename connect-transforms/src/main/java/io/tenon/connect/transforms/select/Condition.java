package io.tenon.connect.transforms.select;

import io.tenon.connect.core.plugin.OptionGroup;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.transforms.format.RawData;
import io.tenon.connect.transforms.sql.Formula;
import io.tenon.connect.transforms.sql.Input;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.ConnectRecord;

/** The work of Where. For one thread. */
public final class Condition {
  static final String CONDITION = "condition";
  private static final String DELETES_MATCH = "deletes.match";

  private final Formula.Compiled formula;
  private final boolean deletesMatch;
  private final RawData raw;

  public Condition(Map<String, ?> options) {
    AbstractConfig config = RawData.read(definition(), options);
    formula =
        Formula.condition(config.getString(CONDITION)).compile(CONDITION, Temporals.inUtc(config));
    deletesMatch = config.getBoolean(DELETES_MATCH);
    raw = new RawData(config);
  }

  public static ConfigDef definition() {
    ConfigDef definition = new ConfigDef();
    OptionGroup group =
        new OptionGroup(definition, "Condition")
            .required(
                CONDITION,
                ConfigDef.Type.STRING,
                OptionGroup.parsedBy(Formula::condition),
                "What would follow WHERE. A record matches if it is true, and not if it is false or"
                    + " null.")
            .optional(
                DELETES_MATCH,
                ConfigDef.Type.BOOLEAN,
                false,
                "Whether a tombstone, a delete or a truncate matches a condition that its key does"
                    + " not decide. Set it with `Filter` and `negate`, so that deletes pass.");
    QueryOptions.defineReading(definition, group);
    return definition;
  }

  public boolean test(ConnectRecord<?> record) {
    Reading reading = Reading.of(record, raw);
    Input input = reading.input();
    if (!reading.hasRow()) {
      // Headers and times need not be those of the row, so by them alone a delete is not kept out.
      boolean decidable =
          deletesMatch ? formula.followsFromKey(input) : formula.findsAllInKey(input);
      if (!decidable || reading.kind() == Envelope.Kind.OTHER) {
        return deletesMatch;
      }
    }
    return Boolean.TRUE.equals(formula.evaluate(input).value());
  }
}
