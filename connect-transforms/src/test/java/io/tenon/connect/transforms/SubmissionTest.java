package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Servers.Kafka.BROKER;
import static io.tenon.connect.transforms.Servers.Kafka.TOPICS;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.config.Validation;
import io.tenon.connect.core.stage.ColumnFlow;
import io.tenon.connect.core.stage.StageCheck;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a connector's submission finds in its stages, transforms, predicates and converters. */
class SubmissionTest {
  private static final String SINK =
      "value.converter=JsonFormatConverter;value.converter.schema=id INT, total DOUBLE, address"
          + " STRUCT<city STRING>;key.converter=StringConverter;stages=s;stages.s.type=Select;"
          + "stages.s.sql=SELECT *;";

  private static final String KEYED =
      "key.converter=JsonFormatConverter;key.converter.schema=region STRING;";

  @RegisterExtension final QueryTasks tasks = new QueryTasks();

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ==> ",
      textBlock =
          """
          stages.mask.type=Select;stages.mask.sql=SELECT id ==> stages: it does not list mask
          stages=;stages.s.sql=SELECT id ==> stages: it does not list s
          stages=mask;stages.mask.type=Select;stages.mask.sql=SELECT * ==> stages: it does not list s
          transforms.hide.type=MaskField ==> transforms: it does not list hide
          predicates.p.type=Where;predicates.p.condition=id > 0 ==> predicates: it does not list p
          on.filtered=drop ==> as in stages.<alias>.on.filtered
          stage.mask.type=Select ==> did you mean stages.mask.type?
          stages.s.predicat=p ==> stages.s.predicat: there is no such option; did you mean predicate?
          stages.s.value.format=json;stages.s.value.format.shema=a INT ==> stages.s.value.format.shema: there is no such option; did you mean schema?
          transforms=t;transforms.t.type=Select;transforms.t.sql=SELECT *;transforms.t.topic.expresion='a' ==> did you mean topic.expression?
          predicates=p;predicates.p.type=Where;predicates.p.condition=id > 0;predicates.p.formats=json ==> predicates.p.formats: there is no such option
          key.converter=io.tenon.connect.converters.KafkaFormatConverter;key.converter.shema=INT ==> key.converter.shema: there is no such option; did you mean schema?
          key.converter=;key.converter.schemas.enable=false ==> unless key.converter names the converter
          value.converter.schema.enable=true ==> did you mean schemas.enable?
          value.converter.registry.url=http://127.0.0.1:1 ==> did you mean schema.registry.url?
          stages.s.sql=SELECT totl ==> stages.s.sql: by the declared schema, records have no column "totl" here, only [id, total, address]; did you mean total?
          stages.s.sql=SELECT id WHERE country = 'NO' ==> no column "country"
          stages.s.sql=SELECT * PARTITION BY customer ==> no column "customer"
          stages.s.sql=SELECT address->cty ==> did you mean city?
          stages.s.sql=SELECT address + 1 ==> expected a number
          stages.s.topic.expression=country ==> stages.s.topic.expression: by the declared schema
          stages.s.sql=SELECT totl;key.converter=AvroConverter ==> did you mean total? For a column of the key, write ROWKEY->totl
          transforms=t;transforms.t.type=Select;transforms.t.sql=SELECT id, total AS price;stages.s.sql=SELECT total ==> no column "total" here, only [id, price]
          stages.s.predicate=p;predicates=p;predicates.p.type=Where;predicates.p.condition=totl > 0 ==> predicates.p.condition: by the declared schema
          value.converter=ByteArrayConverter;stages.s.value.format=JSON;stages.s.value.format.schema=total INT;stages.s.sql=SELECT totl ==> did you mean total?
          value.converter.schema=op STRING, after STRUCT<total INT>;stages.s.sql=SELECT totl ==> did you mean total?
          """)
  void mistakeIsRefused(String settings, String problem) {
    assertThat(problems(SINK + settings)).singleElement().asString().contains(problem);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "stages.s.sql=SELECT s.ID, Total, address->*, ROWKEY, ROWTIME FROM s WHERE total > 0",
        KEYED + "stages.s.sql=SELECT region, id PARTITION BY region",
        "key.converter=AvroConverter;stages.s.sql=SELECT region, total",
        "transforms=t;transforms.t.type=Select;transforms.t.sql=SELECT *, total * 2 AS twice;"
            + "stages.s.sql=SELECT twice, id",
        "transforms=t;transforms.t.type=Select;transforms.t.sql=SELECT 'c' AS op, STRUCT(v := id)"
            + " AS after;stages.s.sql=SELECT v",
        "transforms=t;transforms.t.type=InsertField;stages.s.sql=SELECT inserted",
        "value.converter=JsonConverter;value.converter.shema=x;stages.s.sql=SELECT totl",
        "value.converter.schema=op STRING, after STRUCT<v INT>;stages.s.sql=SELECT v + 1",
        "value.converter.schemas.enable=false;value.converter.converter.type=value"
      })
  void soundConfigurationPasses(String settings) {
    assertThat(problems(SINK + settings)).isEmpty();
  }

  @Test
  void queryIsCheckedAgainstItsSourcesSchemaThroughALookup() {
    TOPICS.create(tasks.topic, 1);
    String table = tasks.topic + "-table";
    TOPICS.createTable(table, 1, Map.of());
    String chain =
        "source.value.format.schema=id INT, total DOUBLE;stages=j,s;stages.j.type=TopicLookup;"
            + "stages.j.select=name AS customer;stages.j.on=id=id;stages.s.type=Select;"
            + "stages.s.sql=SELECT total, customer;stages.j.topic=%s;stages.j.bootstrap.servers=%s;"
                .formatted(table, BROKER.address());

    assertThat(queryProblems(chain)).isEmpty();
    assertThat(queryProblems(chain + "stages.s.sql=SELECT totl"))
        .singleElement()
        .asString()
        .contains("stages.s.sql", "did you mean total?");
    assertThat(queryProblems(chain + "stages.j.on=ids=id"))
        .singleElement()
        .asString()
        .contains("stages.j.on", "did you mean id?");
    assertThat(queryProblems(chain + "source.key.format.shema=INT"))
        .containsExactly("source.key.format.shema: there is no such option; did you mean schema?");
  }

  private List<String> queryProblems(String settings) {
    return messages(new StreamQueryConnector().validate(tasks.config(split(settings))));
  }

  /** The checks that both sinks make of what stands before them. */
  private static List<String> problems(String settings) {
    Map<String, String> connector = Transforms.options(split(settings));
    Validation validation = Validation.ofConnector(new ConfigDef(), connector);
    validation.then(() -> StageCheck.run(connector, validation));
    validation.then(() -> ColumnFlow.checkSink(connector));
    return messages(validation.result());
  }

  /** Only a worker's class loader knows the plugins' short names. */
  private static String[] split(String settings) {
    return settings
        .replaceAll("type=(Select|Where|TopicLookup)", "type=io.tenon.connect.transforms.$1")
        .split(";");
  }

  private static List<String> messages(Config config) {
    return config.configValues().stream().flatMap(value -> value.errorMessages().stream()).toList();
  }
}
