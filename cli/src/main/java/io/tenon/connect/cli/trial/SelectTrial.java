package io.tenon.connect.cli.trial;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.cli.result.ResultRows;
import io.tenon.connect.cli.sample.InputFormat;
import io.tenon.connect.cli.sample.InputRecord;
import io.tenon.connect.cli.sample.SampleFile;
import io.tenon.connect.cli.sample.SourceLayout;
import io.tenon.connect.cli.sample.TopicSampler;
import io.tenon.connect.cli.text.RawJson;
import io.tenon.connect.cli.text.TextFile;
import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.sql.analyzer.SelectAnalysis;
import io.tenon.connect.sql.analyzer.SelectAnalyzer;
import io.tenon.connect.sql.format.TopicRecord;
import io.tenon.connect.sql.logical.TopicProperties;
import io.tenon.connect.sql.parser.ScriptFeatureException;
import io.tenon.connect.sql.parser.StatementParser;
import io.tenon.connect.sql.parser.TrialText;
import io.tenon.connect.sql.plan.SelectPlan;
import io.tenon.connect.transforms.format.Format;
import io.tenon.connect.transforms.format.FormatReader;
import io.tenon.connect.transforms.format.RawData;
import io.tenon.connect.transforms.select.SelectExecutor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs a SELECT that has no CREATE before it as the Select transform does, with that transform's
 * options. The samples are parsed first, so the results are never serialized.
 */
public final class SelectTrial {
  private static final String KEY = "ROWKEY";
  private static final String TOPIC = "ROWTOPIC";
  private static final String TOMBSTONE = "TOMBSTONE";

  private final TextFile statement;
  private final RecordReport report;
  private final SelectAnalysis analysis;
  private final SelectExecutor executor;
  private final FormatReader keys;
  private final FormatReader values;
  private final UnseenColumns unseenColumns;
  private final TrialText text;
  private final List<Map<String, RawJson>> rows = new ArrayList<>();

  private SelectTrial(
      TextFile statement, Map<String, String> options, boolean isSampled, RecordReport report) {
    this.statement = statement;
    this.report = report;
    analysis = analyze(statement);
    text = TrialText.of(statement.text());
    Map<String, String> own = new HashMap<>(options);
    own.keySet()
        .removeIf(
            name ->
                name.matches(
                    "(key|value)\\.format(\\..*)?|kafka\\..*|bootstrap\\.servers|schema\\.registry\\.url|errors\\.tolerance"));
    own.put("sql", text.sql());
    executor = new SelectExecutor(own);
    keys = reader(options, RawData.KEY_FORMAT, isSampled);
    values = reader(options, RawData.VALUE_FORMAT, isSampled);
    unseenColumns = new UnseenColumns(analysis);
  }

  /** Returns whether the text starts with SELECT, so that no CREATE comes before that. */
  public static boolean accepts(TextFile script) {
    return script.firstWord().equals("SELECT");
  }

  public static ResultRows run(
      TextFile statement, Map<String, String> options, TrialInputs inputs, RecordReport report) {
    SelectTrial trial =
        new SelectTrial(
            statement, options, inputs.files().isEmpty() && inputs.sampler() != null, report);
    List<InputRecord> samples = trial.samples(inputs);
    for (int i = 0; i < samples.size(); i++) {
      trial.apply(samples.get(i), i);
    }
    if (!samples.isEmpty()) {
      trial.unseenColumns.warnings().forEach(problem -> report.warn(statement.name(), problem));
    }
    List<String> columns =
        trial.rows.stream()
            .flatMap(row -> row.keySet().stream())
            .distinct()
            .sorted(Comparator.comparing(name -> !name.equals(TOPIC) && !name.equals(KEY)))
            .toList();
    return new ResultRows("SELECT", false, columns, List.of(), trial.rows)
        .first(trial.text.limits().get(0));
  }

  /** Throws for a mistake that any record would meet. */
  public static SelectAnalysis analyze(TextFile statement) {
    try {
      String sql = TrialText.of(statement.text()).sql().trim();
      SelectPlan.of(sql);
      return SelectAnalyzer.analyze(StatementParser.parseSelect(sql));
    } catch (ScriptFeatureException e) {
      throw statement.mistake(
          e.position()
              + ": put a CREATE STREAM or CREATE TABLE before the SELECT, to declare its source. A"
              + " lone SELECT runs as the Select transform, which sees one record at a time");
    } catch (IllegalArgumentException e) {
      throw statement.mistake(String.valueOf(e.getMessage()));
    }
  }

  /** A file is JSON, whatever the format of its topic is. It still takes a declared schema. */
  private static FormatReader reader(
      Map<String, String> options, String option, boolean isSampled) {
    boolean isKey = option.equals(RawData.KEY_FORMAT);
    Map<String, String> own = new HashMap<>(options);
    own.keySet().removeIf(name -> !name.startsWith(option));
    if (isSampled) {
      own.putIfAbsent(option, isKey ? "KAFKA" : "JSON");
      own.putIfAbsent(option + ".retry.timeout.ms", "5000");
      Optional.ofNullable(options.get(RegistryOptions.URL))
          .filter(url -> usesRegistry(own.get(option)))
          .ifPresent(url -> own.putIfAbsent(option + "." + RegistryOptions.URL, url));
    } else if (!"JSON".equalsIgnoreCase(own.put(option, "JSON"))) {
      own.keySet().retainAll(Set.of(option, option + "." + DataOptions.SCHEMA));
    }
    ConfigDef definition = new ConfigDef();
    RawData.define(definition);
    return requireNonNull(Format.of(RawData.read(definition, own), option, isKey)).reader();
  }

  private static boolean usesRegistry(@Nullable String name) {
    return Stream.of(MessageFormat.values())
        .anyMatch(
            format ->
                format.name().equalsIgnoreCase(name) && format.has(MessageFormat.Trait.REGISTRY));
  }

  private List<InputRecord> samples(TrialInputs inputs) {
    String from = analysis.relationNames().stream().findFirst().orElse(null);
    List<InputRecord> samples = new ArrayList<>();
    for (TrialInputs.NamedFile input : inputs.files()) {
      String topic =
          requireNonNullElse(
              input.name(), requireNonNullElse(from, TextFile.baseName(input.file().name())));
      samples.addAll(
          SampleFile.read(
              input.file(), new SourceLayout(topic, null), inputs.format(), report::warn));
    }
    TopicSampler sampler = inputs.sampler();
    if (!inputs.files().isEmpty()) {
      return samples;
    } else if (sampler == null && from == null && !unseenColumns.readsRow()) {
      TextFile emptyRow = new TextFile(statement.name(), "{}", false);
      return SampleFile.read(
          emptyRow, new SourceLayout("sample", null), InputFormat.ROWS, report::warn);
    } else if (sampler == null) {
      throw TrialInputs.noRecords(requireNonNullElse(from, "TOPIC"));
    } else if (from == null) {
      throw statement.mistake("name the topic to sample, as in FROM `shop.orders`");
    }
    TopicSampler.TopicSample sample = sampler.read(from, TopicProperties.EARLIEST);
    if (sample == null) {
      throw TrialInputs.noTopic(from);
    }
    report.sampled(from, sample);
    return sample.partitions().stream().flatMap(List::stream).toList();
  }

  private void apply(InputRecord sample, int number) {
    try {
      SinkRecord record = parse(sample.record(), number);
      Object value = record.value();
      Stream.of(record.key(), value, Rows.get(value, Envelope.AFTER), Envelope.before(value))
          .forEach(unseenColumns::see);
      rows.addAll(
          executor.apply(record).stream().map(result -> row(result, record.topic())).toList());
    } catch (BadRecordException e) {
      report.bad(sample.origin(), String.valueOf(e.getMessage()));
    } catch (ConnectException e) {
      throw statement.mistake(String.valueOf(e.getMessage()));
    }
  }

  private SinkRecord parse(TopicRecord record, int number) {
    SchemaAndValue key = keys.read(record.topic(), record.headers(), record.key());
    SchemaAndValue value = values.read(record.topic(), record.headers(), record.value());
    if (value.value() != null && !Rows.isRow(value.value())) {
      throw new BadRecordException("the value is not an object, so it has no columns");
    }
    ConnectHeaders headers = new ConnectHeaders();
    record.headers().forEach(header -> headers.addBytes(header.key(), header.value()));
    return new SinkRecord(
        record.topic(),
        record.partition(),
        key.schema(),
        key.value(),
        value.schema(),
        value.value(),
        record.offset() < 0 ? number : record.offset(),
        record.timestamp(),
        TimestampType.CREATE_TIME,
        headers);
  }

  /** The fields of the value follow the topic, if that is new, and the key, if there is one. */
  private static Map<String, RawJson> row(SinkRecord result, String formerTopic) {
    Map<String, RawJson> row = new LinkedHashMap<>();
    if (!result.topic().equals(formerTopic)) {
      row.put(TOPIC, RawJson.of(result.topic(), null));
    }
    if (result.key() != null) {
      row.put(KEY, RawJson.of(result.key(), result.keySchema()));
    }
    if (result.value() == null) {
      row.put(TOMBSTONE, RawJson.of(true, null));
    }
    row.putAll(RawJson.of(result.value(), result.valueSchema()).members());
    return row;
  }
}
