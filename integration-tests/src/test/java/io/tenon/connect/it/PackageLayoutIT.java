package io.tenon.connect.it;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The order, the size and the names of the plugins' packages, and who may read the clock. */
class PackageLayoutIT {
  private static final String ROOT = "io.tenon.connect.";

  /** From the bottom up. A package may use only those before it. */
  private static final List<String> ORDER =
      List.of(
          """
          core.time core.metrics core.config core.concurrent core.progress core.failure core.text
          core.geometry core.value core.vector
          core.notation core.format core.record core.cdc core.changelog core.stage core.join core.join.cache
          core.cluster core.directory core.source core.table core.store core.version core.worker core.offset
          core.sink.config core.sink.buffer core.sink.evolution core.sink.mapping core.sink.writer
          core.sink.transactional core.sink.watermark core.sink.foreignkey core.sink.append
          core.sink.replay core.sink.validation core.sink

          converters.data converters.delimited
          converters.registry converters.json.schema converters.json
          converters.avro.schema
          converters.avro.read converters.avro.write converters.protobuf.schema
          converters.protobuf.read converters.protobuf.write converters

          sql.tree sql.script sql.parser sql.type sql.eval sql.operator sql.function
          sql.function.time sql.function.builtin sql.udf sql.catalog sql.analyzer
          sql.plan sql.codec sql.aggregate sql.logical sql.topic sql.planner
          sql.config sql.physical sql.format sql.state sql.execution sql.shuffle sql.time sql.group
          sql.join sql.runtime sql.local sql.deployment sql.query sql.streams sql.rest sql

          jdbc.dialect jdbc.connection jdbc.dialect.base jdbc.dialect.standard jdbc.dialect.sqlite
          jdbc.dialect.mysql jdbc.dialect.postgres.type jdbc.dialect.postgres.session
          jdbc.dialect.postgres.catalog jdbc.dialect.postgres.read jdbc.dialect.postgres.write
          jdbc.dialect.postgres jdbc.sink jdbc.lookup jdbc.source.table jdbc.source.config
          jdbc.source.plan jdbc.source.read jdbc.source.offset jdbc.source.cursor
          jdbc.source.deletes jdbc.source jdbc

          clickhouse.connection clickhouse.config clickhouse.types clickhouse.table
          clickhouse.insert clickhouse.state clickhouse.recovery clickhouse.sink clickhouse

          transforms.format transforms.kafka transforms.select transforms.upsert
          transforms.lookup.config transforms.lookup.store transforms.lookup.table
          transforms.lookup transforms.query transforms
          cli.text cli.result cli.sample cli.trial cli.worker cli
          """
              .strip()
              .split("\\s+"));

  /** A package that grows past this is to be split by step. */
  private static final int MAX_CLASSES = 22;

  private static final Set<String> READINGS_OF_TIME =
      Set.of(
          "java.lang.System.nanoTime",
          "java.lang.System.currentTimeMillis",
          "java.lang.Thread.sleep",
          "java.time.Instant.now");

  @Test
  void everyPackageHasItsPlaceInTheOrder() {
    assertThat(topLevelClasses().map(PackageLayoutIT::packageOf).distinct())
        .containsExactlyInAnyOrderElementsOf(ORDER);
  }

  @Test
  void packagesUseOnlyThoseBeforeThem() {
    assertThat(
            ArchitectureIT.CLASSES.stream()
                .flatMap(each -> each.getDirectDependenciesFromSelf().stream())
                .filter(use -> rankOf(use.getTargetClass()) > rankOf(use.getOriginClass())))
        .isEmpty();
  }

  @Test
  void noPackageIsCrowded() {
    assertThat(topLevelClasses().collect(groupingBy(PackageLayoutIT::packageOf, counting())))
        .allSatisfy((name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(MAX_CLASSES));
  }

  @Test
  void noOtherClassHasTheNameOfATopLevelClass() {
    List<String> names = topLevelClasses().map(JavaClass::getSimpleName).toList();

    assertThat(names).doesNotHaveDuplicates();
    assertThat(
            ArchitectureIT.CLASSES.stream()
                .filter(JavaClass::isMemberClass)
                .map(JavaClass::getSimpleName))
        .doesNotContainAnyElementsOf(names);
  }

  @Test
  void onlyTheSystemClockReadsTheTime() {
    assertThat(classesThatAccess(READINGS_OF_TIME::contains)).containsExactly("SystemClock");
  }

  /** SQL's {@code UNIX_TIMESTAMP()} is defined as the worker's clock. */
  @Test
  void systemClockIsChosenOnlyWhereAPluginStarts() {
    assertThat(classesThatAccess((ROOT + "core.time.Clock.SYSTEM")::equals))
        .isNotEmpty()
        .allMatch(
            name ->
                name.matches(
                    ".*(Connector|Task|Converter|Validator|Extension)|TenonCommand|LookupStage|TimeFunctions|Clock"));
  }

  private static Stream<String> classesThatAccess(Predicate<String> member) {
    return ArchitectureIT.CLASSES.stream()
        .filter(
            each ->
                each.getAccessesFromSelf().stream().map(PackageLayoutIT::targetOf).anyMatch(member))
        .map(each -> each.getName().replaceAll(".*\\.|\\$.*", ""))
        .distinct();
  }

  private static String targetOf(JavaAccess<?> access) {
    return access.getTargetOwner().getName() + "." + access.getName();
  }

  private static Stream<JavaClass> topLevelClasses() {
    return ArchitectureIT.CLASSES.stream()
        .filter(each -> each.isTopLevelClass() && !each.getSimpleName().equals("package-info"));
  }

  private static int rankOf(JavaClass type) {
    return ORDER.indexOf(packageOf(type.getBaseComponentType()));
  }

  private static String packageOf(JavaClass type) {
    return type.getPackageName().replace(ROOT, "");
  }
}
