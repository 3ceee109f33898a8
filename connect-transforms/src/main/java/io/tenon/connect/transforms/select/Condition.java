package io.tenon.connect.transforms.select;

import io.tenon.connect.core.changelog.BeforeImage;
import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.changelog.OnFiltered;
import io.tenon.connect.core.changelog.Operation;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.plugin.OptionGroup;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.transforms.format.RawData;
import io.tenon.connect.transforms.sql.Formula;
import io.tenon.connect.transforms.sql.Input;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/** The work of Where. For one thread. */
public final class Condition {
  static final String CONDITION = "condition";
  private static final String DELETES_MATCH = "deletes.match";

  private final Formula.Compiled formula;
  private final @Nullable Boolean deletesMatch;
  private final OnFiltered onFiltered;
  private final Map<String, ?> options;
  private final RawData raw;
  private final Query droppingMatches;
  private final Query keepingMatches;

  public Condition(Map<String, ?> options) {
    AbstractConfig config = RawData.read(definition(), options);
    formula =
        Formula.condition(config.getString(CONDITION)).compile(CONDITION, Temporals.inUtc(config));
    deletesMatch = config.getBoolean(DELETES_MATCH);
    onFiltered = OnFiltered.of(config);
    this.options = options;
    raw = new RawData(config);
    droppingMatches = filtering(true);
    keepingMatches = filtering(false);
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
                null,
                "Whether a tombstone, a delete or a truncate matches a condition that its key does"
                    + " not decide. By default a delete is judged by its whole `before`, and"
                    + " otherwise does not match.");
    OnFiltered.define(group, "Kafka's `Filter`, in a Tenon connector,");
    QueryOptions.defineReading(definition, group);
    return definition;
  }

  public <R extends ConnectRecord<R>> boolean test(R record) {
    Reading reading = Reading.of(record, raw);
    ChainContext chain = ChainContext.current();
    Boolean dropsOn =
        chain.destination().keepsRows() ? chain.filterDropsOn(options).orElse(null) : null;
    if (chain.destination().keepsRows() && chain.guardsRouter(options)) {
      requireSameSide(record, reading);
    }
    if (dropsOn == null || onlyDrops(reading, dropsOn)) {
      return matches(record, reading);
    }
    R result = kept(record, reading, dropsOn);
    if (result == null) {
      return dropsOn;
    } else if (!reading.hasRow() || Reading.of(result, raw).hasRow()) {
      return !dropsOn;
    } else if (result.value() != null
        && BeforeImage.of(result, reading.key().value(), raw.value(result).value())
            == BeforeImage.ABSENT) {
      return dropsOn;
    }
    throw new BadRecordException(
        "the row may have passed the condition before, and Filter can only drop the record, which"
            + " would leave that row in the table; list Filter under stages, or set the predicate's"
            + " "
            + OnFiltered.OPTION
            + "=drop");
  }

  /** What Kafka's Filter would give, but with a delete for a row that stops matching. */
  public <R extends ConnectRecord<R>> @Nullable R filter(R record, boolean dropsOn) {
    Reading reading = Reading.of(record, raw);
    if (onlyDrops(reading, dropsOn)) {
      return matches(record, reading) == dropsOn ? null : record;
    }
    return kept(record, reading, dropsOn);
  }

  /** Whether the record's key alone does not decide the condition. */
  public boolean dependsOnRow(ConnectRecord<?> record) {
    return !formula.findsAllInKey(Reading.of(record, raw).input());
  }

  /** A router that is a transform cannot also delete the row from its former table. */
  private void requireSameSide(ConnectRecord<?> record, Reading reading) {
    Object event = reading.value().value();
    if (event == null
        || (reading.kind() != Envelope.Kind.WRITE && reading.kind() != Envelope.Kind.DELETE)
        || formula.findsAllInKey(reading.input())) {
      return;
    }
    BeforeImage image = BeforeImage.of(record, reading.key().value(), event);
    if (image == BeforeImage.PARTIAL) {
      throw BeforeImage.missing(Operation.of(event), "a router with a predicate", "");
    } else if (image == BeforeImage.WHOLE
        && reading.hasRow()
        && formula.holds(reading.input()) != formula.holds(formerRow(record, reading))) {
      throw new BadRecordException(
          "the update moves its row to another table, which takes a delete and a create, and a"
              + " transform gives one record at most; list the router under stages");
    }
  }

  private static Input formerRow(ConnectRecord<?> record, Reading reading) {
    Object before = Rows.get(reading.value().value(), Envelope.BEFORE);
    return new Input(record, reading.key(), Records.row(before));
  }

  /** Whether deletes are not wanted, or no change can take a row to the condition's other side. */
  private boolean onlyDrops(Reading reading, boolean dropsOn) {
    return onFiltered == OnFiltered.DROP
        || Boolean.valueOf(dropsOn).equals(deletesMatch)
        || (reading.kind() != Envelope.Kind.OTHER && formula.followsFromKey(reading.input()));
  }

  private <R extends ConnectRecord<R>> @Nullable R kept(
      R record, Reading reading, boolean dropsOn) {
    List<R> results = (dropsOn ? droppingMatches : keepingMatches).apply(record, reading);
    return results.isEmpty() ? null : results.get(0);
  }

  private boolean matches(ConnectRecord<?> record, Reading reading) {
    Input input = reading.input();
    if (reading.hasRow()) {
      return formula.holds(input);
    }
    boolean fallback = Boolean.TRUE.equals(deletesMatch);
    if (reading.kind() == Envelope.Kind.OTHER) {
      return fallback;
    } else if (fallback ? formula.followsFromKey(input) : formula.findsAllInKey(input)) {
      // Headers and times need not be those of the row, so by them alone a delete is not kept out.
      return formula.holds(input);
    }
    Object event = reading.value().value();
    if (deletesMatch == null
        && BeforeImage.of(record, reading.key().value(), event) == BeforeImage.WHOLE) {
      return formula.holds(formerRow(record, reading));
    }
    return fallback;
  }

  private Query filtering(boolean dropsOn) {
    return new Query(
        new Plan(
            input -> formula.holds(input) != dropsOn,
            formula.columns(),
            null,
            false,
            Placement.UNCHANGED,
            onFiltered,
            QueryOptions.Dropped.NOTHING,
            raw));
  }
}
