package io.tenon.connect.transforms.select;

import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.changelog.EnvelopeCopier;
import io.tenon.connect.core.changelog.OnFiltered;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.transforms.format.RawData;
import io.tenon.connect.transforms.select.Placement.Place;
import io.tenon.connect.transforms.sql.Formula;
import io.tenon.connect.transforms.sql.Input;
import io.tenon.connect.transforms.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/** The work of Select. For one thread. */
public final class Query {
  private final Plan plan;
  private final EnvelopeCopier envelopes = new EnvelopeCopier();

  public Query(Map<String, ?> options) {
    AbstractConfig config = RawData.read(QueryOptions.definition(), options);
    Statement statement = Statement.parse(config.getString(QueryOptions.SQL));
    Temporals times = Temporals.inUtc(config);
    Formula.Compiled where = compile(statement.where(), QueryOptions.SQL, times);
    Formula topic =
        QueryOptions.topic(config.getString(QueryOptions.TOPIC), statement.qualifiers());
    plan =
        new Plan(
            input -> where == null || where.holds(input),
            where == null ? List.of() : where.columns(),
            statement.compileItems(QueryOptions.SQL, times),
            statement.explodes(),
            new Placement(
                compile(topic, QueryOptions.TOPIC, times),
                compile(statement.key(), QueryOptions.SQL, times)),
            OnFiltered.of(config),
            QueryOptions.dropped(config),
            new RawData(config));
  }

  Query(Plan plan) {
    this.plan = plan;
  }

  public static boolean keepsTopic(Map<String, String> options) {
    return Objects.toString(options.get(QueryOptions.TOPIC), "").isBlank();
  }

  /** Throws {@link OptionException} if a record can become several. */
  public void requireOneResult() {
    if (plan.explodes()) {
      throw new OptionException(
          QueryOptions.SQL,
          "a transform gives one record at most; for EXPLODE, list it under a Tenon connector's"
              + " stages");
    }
  }

  /** Whether a row's values can decide its key, its topic, or how many rows it becomes. */
  public boolean needsFormerRows() {
    return plan.explodes() || plan.placement().movesRows();
  }

  public <R extends ConnectRecord<R>> List<R> apply(R record) {
    return apply(record, Reading.of(record, plan.raw()));
  }

  <R extends ConnectRecord<R>> List<R> apply(R record, Reading reading) {
    return plan.raw().withoutStaleSchemaIds(record, results(record, reading));
  }

  private <R extends ConnectRecord<R>> List<R> results(R given, Reading reading) {
    R record = reading.hasRow() ? given : plan.withFilteredRowProjected(given, reading);
    if (reading.isTombstone()) {
      return tombstone(record, reading.input());
    } else if (reading.kind() == Envelope.Kind.PLAIN) {
      return row(record, reading);
    } else if (reading.kind() == Envelope.Kind.OTHER) {
      return List.of(rowless(record, reading.input()));
    }
    return new EventQuery<>(plan, envelopes, record, reading).run();
  }

  /** Each result of EXPLODE that is written as bytes or text is a copy. */
  static void countCopy(Reading reading, ConnectRecord<?> result) {
    if (!Rows.isRow(result.value())) {
      reading.input().make(RecordSize.of(result.value()));
    }
  }

  private <R extends ConnectRecord<R>> List<R> row(R record, Reading reading) {
    Input input = reading.input();
    boolean deletes = plan.dropped() != QueryOptions.Dropped.DELETES;
    if (deletes && needsFormerRows() && ChainContext.current().isUnwrappedRow(record)) {
      String clause = plan.explodes() ? "EXPLODE" : plan.placement().clauseBeyondKey(input);
      if (clause != null) {
        throw ChainContext.unwrappedTooEarly(clause);
      }
    }
    List<Object> rows = plan.rows(input, reading.value().value());
    if (rows.isEmpty()) {
      return deletes || plan.onFiltered() == OnFiltered.TOMBSTONE
          ? filtered(record, reading)
          : List.of();
    }
    Place place = plan.placement().of(record, input);
    List<R> results = new ArrayList<>(rows.size());
    for (Object row : rows) {
      R result =
          reading.isWholeValue(row)
              ? plan.moved(record, place)
              : plan.withValue(record, place, row);
      if (plan.explodes()) {
        countCopy(reading, result);
      }
      results.add(result);
    }
    return results;
  }

  private <R extends ConnectRecord<R>> List<R> filtered(R record, Reading reading) {
    Input input = reading.input();
    String clause = plan.placement().clauseBeyondKey(input);
    if (clause == null) {
      Supplier<R> tombstone =
          () ->
              plan.deleteOf(
                  plan.withValue(record, plan.placement().of(record, input), null), reading);
      return plan.onFiltered().ofRow(record, mentionsWhereColumns(reading), tombstone);
    } else if (plan.onFiltered() == OnFiltered.TOMBSTONE) {
      throw QueryOptions.cannotPlaceDelete(clause, OnFiltered.OPTION + "=drop");
    }
    return List.of();
  }

  private boolean mentionsWhereColumns(Reading reading) {
    return plan.whereColumns().stream()
        .map(List::of)
        .allMatch(
            name -> Rows.hasAll(reading.row(), name) || Rows.hasAll(reading.key().value(), name));
  }

  private <R extends ConnectRecord<R>> List<R> tombstone(R record, Input input) {
    if (plan.dropped() != QueryOptions.Dropped.NOTHING) {
      return List.of();
    }
    String clause = plan.placement().clauseBeyondKey(input);
    if ((clause != null || plan.explodes()) && ChainContext.current().sparesTombstone(record)) {
      return List.of();
    } else if (clause != null) {
      throw QueryOptions.cannotPlaceDelete(
          clause,
          QueryOptions.ON_TOMBSTONE
              + "=drop if each tombstone follows a delete event, or else "
              + QueryOptions.ON_DELETE
              + "=drop");
    }
    return List.of(plan.moved(record, plan.placement().of(record, input)));
  }

  /** An event such as a truncate has no key to change, and must go where the rows went. */
  private <R extends ConnectRecord<R>> R rowless(R record, Input input) {
    Placement routing = new Placement(plan.placement().topic(), null);
    if (routing.clauseBeyondKey(input) != null) {
      throw new BadRecordException(
          QueryOptions.TOPIC
              + " needs more than the key and the topic, so this record could miss the topic that"
              + " holds its row; route by those");
    }
    return plan.moved(record, routing.of(record, input));
  }

  private static Formula.@Nullable Compiled compile(
      @Nullable Formula formula, String option, Temporals times) {
    return formula == null ? null : formula.compile(option, times);
  }
}
