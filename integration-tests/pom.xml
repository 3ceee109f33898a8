<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tenon</groupId>
    <artifactId>tenon-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>tenon-integration-tests</artifactId>
  <description>The built archive on real workers, driven over REST: the demo, and the tests.</description>

  <properties>
    <engines>POSTGRES,MARIADB,SQLITE</engines>
    <campaign.seed>1</campaign.seed>
    <campaign.long>false</campaign.long>
    <excluded.long.tests>campaign</excluded.long.tests>
    <excluded.tests>installed-servers</excluded.tests>
    <forks>3</forks>
    <tries>40</tries>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.tenon</groupId>
      <artifactId>tenon-local-stack</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tenon</groupId>
      <artifactId>tenon-distribution</artifactId>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-api</artifactId>
      <version>${streams.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-json</artifactId>
      <version>${streams.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-transforms</artifactId>
      <version>${streams.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams-test-utils</artifactId>
      <version>${streams.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- Kafka Streams needs the clients of its own release, and Connect's classes must match those. -->
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <version>${streams.version}</version>
    </dependency>
    <dependency>
      <groupId>io.prometheus.jmx</groupId>
      <artifactId>jmx_prometheus_javaagent</artifactId>
      <version>1.0.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- Each fork has its own servers. The tests spend much of their time waiting. -->
          <forkCount>${forks}</forkCount>
          <!-- This order starts the slowest packages first: worker, upgrade and stress. -->
          <runOrder>reversealphabetical</runOrder>
          <excludedGroups>${excluded.tests},${excluded.long.tests}</excludedGroups>
          <environmentVariables>
            <JAVA_TOOL_OPTIONS>${test.jvm.tool.options}</JAVA_TOOL_OPTIONS>
          </environmentVariables>
          <argLine>${test.jvm.args} -Dtenon.root="${maven.multiModuleProjectDirectory}"</argLine>
          <systemPropertyVariables>
            <tenon.engines>${engines}</tenon.engines>
            <jqwik.tries.default>${tries}</jqwik.tries.default>
            <campaign.seed>${campaign.seed}</campaign.seed>
            <campaign.long>${campaign.long}</campaign.long>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>installed-servers</id>
      <properties>
        <engines>POSTGRES,MARIADB,SQLITE,MYSQL</engines>
        <excluded.tests>none</excluded.tests>
      </properties>
    </profile>
    <profile>
      <!-- Adds the tests that are tagged for it, and makes CampaignIT, WorkerMatrixIT and WorkerVersionsIT long. -->
      <id>campaign</id>
      <properties>
        <campaign.long>true</campaign.long>
        <excluded.long.tests>none</excluded.long.tests>
        <!-- The campaign keeps two cores busy by itself. -->
        <forks>1</forks>
        <tries>1000</tries>
      </properties>
    </profile>
  </profiles>
</project>
