BEGIN TRANSACTION;
CREATE TABLE "accounts_apikey" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "name" varchar(100) NOT NULL, "role" varchar(10) NOT NULL, "prefix" varchar(16) NOT NULL, "digest" varchar(64) NOT NULL UNIQUE, "created_at" datetime NOT NULL, "revoked_at" datetime NULL, "instance_id" bigint NOT NULL REFERENCES "accounts_instance" ("id") DEFERRABLE INITIALLY DEFERRED);
INSERT INTO "accounts_apikey" VALUES(1,'first admin key','admin','eh_87ce2701','a50b8dafc4a5bda1a3f66bbc4bb6e7b4c2191f8145a303421ad5e614a3a48048','2027-01-08 11:10:03.329796',NULL,1);
INSERT INTO "accounts_apikey" VALUES(2,'viewer','viewer','eh_aecd1681','f22b87453b3c8bfbc2b3e0efb91454eb2b3abe4938c823b9f7916d11f2d5c2d6','2027-01-08 11:10:38.574380',NULL,1);
INSERT INTO "accounts_apikey" VALUES(3,'revoked','editor','eh_a1ada518','51cdf9d8a99ad56cf3535abbdb80b6012134fb50f0001b6d8d100a551bfa318c','2027-01-08 11:10:57.914390','2027-01-08 11:11:14.787473',1);
INSERT INTO "accounts_apikey" VALUES(4,'second','admin','eh_2bde3a21','baed01c2c1e4f00601941001b2a2ccbdb5759df2c41dd41c866c76e255284c14','2027-01-08 11:11:04.904023',NULL,2);
CREATE TABLE "accounts_change" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "actor" varchar(200) NOT NULL, "interface" varchar(20) NOT NULL, "action" varchar(10) NOT NULL, "kind" varchar(50) NOT NULL, "object_uid" varchar(100) NOT NULL, "object_name" varchar(300) NOT NULL, "fields" text NOT NULL, "created_at" datetime NOT NULL, "instance_id" bigint NOT NULL REFERENCES "accounts_instance" ("id") DEFERRABLE INITIALLY DEFERRED);
INSERT INTO "accounts_change" VALUES(1,'evalhub','server','created','API key','1','first admin key (eh_87ce2701)','{"role":[null,"admin"]}','2027-01-08 11:10:03.335071',1);
INSERT INTO "accounts_change" VALUES(2,'operator','server','created','API key','2','viewer (eh_aecd1681)','{"role":[null,"viewer"]}','2027-01-08 11:10:38.576507',1);
INSERT INTO "accounts_change" VALUES(3,'operator','server','created','API key','3','revoked (eh_a1ada518)','{"role":[null,"editor"]}','2027-01-08 11:10:57.916111',1);
INSERT INTO "accounts_change" VALUES(4,'operator','server','created','API key','4','second (eh_2bde3a21)','{"role":[null,"admin"]}','2027-01-08 11:11:04.910309',2);
INSERT INTO "accounts_change" VALUES(5,'operator','server','updated','API key','3','revoked (eh_a1ada518)','{"revoked":[false,true]}','2027-01-08 11:11:14.788421',1);
INSERT INTO "accounts_change" VALUES(6,'key second (eh_2bde3a21)','api','created','dataset','22da2a80-20cb-47fd-beef-401110d3dc44','private','{"name":[null,"private"]}','2027-01-08 11:11:16.462180',2);
INSERT INTO "accounts_change" VALUES(7,'admin','admin','created','member','1','member-1','{"role":[null,"editor"]}','2027-01-08 11:11:20.906114',1);
INSERT INTO "accounts_change" VALUES(8,'key first admin key (eh_87ce2701)','api','created','webhook','986335b9-c311-482b-aeb0-919ddcbfbf14','agent','{"name":[null,"agent"],"url":[null,"http://endpoint.invalid/agent"],"headers":[null,"********"],"timeout_seconds":[null,60],"max_concurrency":[null,10],"output_path":[null,"answer"],"stream_mode":[null,"join"]}','2027-01-08 11:11:25.023740',1);
INSERT INTO "accounts_change" VALUES(9,'key first admin key (eh_87ce2701)','api','created','LLM connection','19be4eeb-ad63-4eba-b844-d98dad192474','model','{"name":[null,"model"],"provider":[null,"openai"],"base_url":[null,"http://endpoint.invalid/model"],"api_key":[null,"********"],"custom_headers":[null,"********"],"default_model":[null,"gpt-4o-mini"],"enable_default_models":[null,true],"is_default":[null,false],"timeout_seconds":[null,120],"max_concurrency":[null,10]}','2027-01-08 11:11:25.045313',1);
INSERT INTO "accounts_change" VALUES(10,'key first admin key (eh_87ce2701)','api','created','webhook','666ca2b9-8d7c-4dc2-b45d-37e1f41d1b32','scorer','{"name":[null,"scorer"],"url":[null,"http://endpoint.invalid/scorer"],"headers":[null,"********"],"timeout_seconds":[null,60],"max_concurrency":[null,10],"stream_mode":[null,"join"]}','2027-01-08 11:11:25.065280',1);
INSERT INTO "accounts_change" VALUES(11,'key first admin key (eh_87ce2701)','api','created','template','bf1c86c2-2057-43d7-ae3a-30ba09946f5d','webhook','{"name":[null,"webhook"],"type":[null,"webhook"],"higher_is_better":[null,true],"webhook":[null,"scorer"]}','2027-01-08 11:11:25.105122',1);
INSERT INTO "accounts_change" VALUES(12,'key first admin key (eh_87ce2701)','api','created','template','2f47e0af-1932-4086-866c-e2c63bebb0af','llm','{"name":[null,"llm"],"type":[null,"llm"],"higher_is_better":[null,true],"prompt":[null,"Is {{output}} polite?"]}','2027-01-08 11:11:25.144064',1);
INSERT INTO "accounts_change" VALUES(13,'key first admin key (eh_87ce2701)','api','created','template','0e29ebda-25cb-41ba-9242-74579d4f682c','code','{"name":[null,"code"],"type":[null,"code"],"higher_is_better":[null,true],"source_code":[null,"\ndef evaluate(ctx):\n    return EvaluationResult(scores=[Score(\"length\", len(ctx.observation.output_text))])\n"]}','2027-01-08 11:11:25.179506',1);
INSERT INTO "accounts_change" VALUES(14,'key first admin key (eh_87ce2701)','api','created','template','ef181b32-6a0e-4fa5-b67a-10d30194f901','output_comparer','{"name":[null,"output_comparer"],"type":[null,"output_comparer"],"higher_is_better":[null,true],"prompt":[null,"Does {{output}} mean {{expected_output}}?"]}','2027-01-08 11:11:25.209682',1);
INSERT INTO "accounts_change" VALUES(15,'key first admin key (eh_87ce2701)','api','created','rule','b8e86695-e3fc-4074-8893-7efb8ed1ce24','each-span','{"name":[null,"each-span"],"template":[null,"webhook"],"enabled":[null,true],"sampling_rate":[null,1.0],"max_invocations_per_hour":[null,0],"generation_spans_only":[null,true],"root_spans_only":[null,false],"filters":[null,[{"name":"service_name","type":0,"value":"shop"}]]}','2027-01-08 11:11:25.260090',1);
INSERT INTO "accounts_change" VALUES(16,'key first admin key (eh_87ce2701)','api','created','rule','3c8e042d-2b3c-4147-8b47-bcc23fbab612','each-trace','{"name":[null,"each-trace"],"template":[null,"llm"],"enabled":[null,true],"sampling_rate":[null,1.0],"max_invocations_per_hour":[null,0],"generation_spans_only":[null,false],"root_spans_only":[null,true],"filters":[null,[{"name":"service_name","type":0,"value":"shop"}]],"connection":[null,"model"]}','2027-01-08 11:11:25.309599',1);
INSERT INTO "accounts_change" VALUES(17,'key first admin key (eh_87ce2701)','api','created','dataset','1336bce3-7080-46a6-9dfb-d5577d0d1961','cases','{"name":[null,"cases"]}','2027-01-08 11:11:25.482123',1);
INSERT INTO "accounts_change" VALUES(18,'key first admin key (eh_87ce2701)','api','updated','dataset','1336bce3-7080-46a6-9dfb-d5577d0d1961','cases','{"items":[0,2]}','2027-01-08 11:11:25.571054',1);
INSERT INTO "accounts_change" VALUES(19,'key first admin key (eh_87ce2701)','api','created','dataset','fe17b95e-4173-4ddc-b571-8dc8a1685e94','failing','{"name":[null,"failing"]}','2027-01-08 11:11:25.589230',1);
INSERT INTO "accounts_change" VALUES(20,'key first admin key (eh_87ce2701)','api','updated','dataset','fe17b95e-4173-4ddc-b571-8dc8a1685e94','failing','{"items":[0,2]}','2027-01-08 11:11:25.652720',1);
INSERT INTO "accounts_change" VALUES(21,'key first admin key (eh_87ce2701)','api','created','rule','1c196a92-24a4-44d9-8446-a2ffab23dce0','finished-backfill','{"name":[null,"finished-backfill"],"template":[null,"webhook"],"enabled":[null,false],"sampling_rate":[null,1.0],"max_invocations_per_hour":[null,0],"generation_spans_only":[null,true],"root_spans_only":[null,false],"filters":[null,[{"name":"service_name","type":0,"value":"shop"}]]}','2027-01-08 11:11:26.266645',1);
INSERT INTO "accounts_change" VALUES(22,'key first admin key (eh_87ce2701)','api','created','dataset','38a392d2-80ee-48a9-a94a-58ae3e77375a','traced','{"name":[null,"traced"]}','2027-01-08 11:12:55.878407',1);
INSERT INTO "accounts_change" VALUES(23,'key first admin key (eh_87ce2701)','api','updated','dataset','38a392d2-80ee-48a9-a94a-58ae3e77375a','traced','{"items":[0,1]}','2027-01-08 11:12:56.003625',1);
INSERT INTO "accounts_change" VALUES(24,'key first admin key (eh_87ce2701)','api','created','schedule','39e59f98-b475-4fe3-a636-875a846d57d5','Schedule of cases','{"enabled":[null,false],"experiment_config":[null,{"datasetId":"1336bce3-7080-46a6-9dfb-d5577d0d1961","webhookId":"986335b9-c311-482b-aeb0-919ddcbfbf14","evaluatorIds":["bf1c86c2-2057-43d7-ae3a-30ba09946f5d","2f47e0af-1932-4086-866c-e2c63bebb0af","0e29ebda-25cb-41ba-9242-74579d4f682c","evalhub-exact-match-v1"],"outputComparerIds":["ef181b32-6a0e-4fa5-b67a-10d30194f901"],"evalConnectionId":"19be4eeb-ad63-4eba-b844-d98dad192474"}],"mode":[null,"calendar"],"times":[null,["06:00"]],"timezone":[null,"UTC"]}','2027-01-08 11:13:03.082353',1);
INSERT INTO "accounts_change" VALUES(25,'key first admin key (eh_87ce2701)','api','created','dataset','0ca54af3-23c3-4fb0-a653-081423a1b4df','interrupted','{"name":[null,"interrupted"]}','2027-01-08 11:13:03.246746',1);
INSERT INTO "accounts_change" VALUES(26,'key first admin key (eh_87ce2701)','api','updated','dataset','0ca54af3-23c3-4fb0-a653-081423a1b4df','interrupted','{"items":[0,2]}','2027-01-08 11:13:03.435714',1);
INSERT INTO "accounts_change" VALUES(27,'key first admin key (eh_87ce2701)','api','created','rule','11f1c5ce-fcfa-4bef-83ce-b2e40cd1cde0','queued-backfill','{"name":[null,"queued-backfill"],"template":[null,"webhook"],"enabled":[null,false],"sampling_rate":[null,1.0],"max_invocations_per_hour":[null,0],"generation_spans_only":[null,true],"root_spans_only":[null,false],"filters":[null,[{"name":"service_name","type":0,"value":"shop"}]]}','2027-01-08 11:13:04.129723',1);
INSERT INTO "accounts_change" VALUES(28,'key first admin key (eh_87ce2701)','api','created','dataset','14ec389c-fc4a-4dfd-8d7d-d7b6b0541ffc','reported','{"name":[null,"reported"]}','2027-01-08 11:13:04.757619',1);
INSERT INTO "accounts_change" VALUES(29,'key first admin key (eh_87ce2701)','api','updated','dataset','14ec389c-fc4a-4dfd-8d7d-d7b6b0541ffc','reported','{"items":[0,11]}','2027-01-08 11:13:04.879965',1);
CREATE TABLE "accounts_instance" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "name" varchar(63) NOT NULL UNIQUE, "created_at" datetime NOT NULL);
INSERT INTO "accounts_instance" VALUES(1,'default','2027-01-08 11:10:00.349101');
INSERT INTO "accounts_instance" VALUES(2,'second','2027-01-08 11:10:13.872797');
CREATE TABLE "accounts_membership" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "role" varchar(10) NOT NULL, "instance_id" bigint NOT NULL REFERENCES "accounts_instance" ("id") DEFERRABLE INITIALLY DEFERRED, "user_id" bigint NOT NULL REFERENCES "accounts_user" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "membership_unique_user" UNIQUE ("instance_id", "user_id"));
INSERT INTO "accounts_membership" VALUES(1,'editor',1,2);
CREATE TABLE "accounts_user" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "password" varchar(128) NOT NULL, "last_login" datetime NULL, "is_superuser" bool NOT NULL, "username" varchar(150) NOT NULL UNIQUE, "first_name" varchar(150) NOT NULL, "last_name" varchar(150) NOT NULL, "email" varchar(254) NOT NULL, "is_staff" bool NOT NULL, "is_active" bool NOT NULL, "date_joined" datetime NOT NULL);
INSERT INTO "accounts_user" VALUES(1,'pbkdf2_sha256$1000000$r5Te7MiRoYVrJKobSH7yuP$V3cUSayPznU/1H5WhzZQfNQ2qF1S52uoRglnZZe0SRE=','2027-01-08 11:11:19.005739',1,'admin','','','',1,1,'2027-01-08 11:10:02.314990');
INSERT INTO "accounts_user" VALUES(2,'pbkdf2_sha256$1000000$WCfcHwNHqc8AhX7OT4Inpc$QEyLoXIrb95Lp51pl81654kPMXkpmdm9pbxiOeDQCdk=',NULL,0,'member-1','','','',1,1,'2027-01-08 11:11:19.194386');
CREATE TABLE "accounts_user_groups" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "user_id" bigint NOT NULL REFERENCES "accounts_user" ("id") DEFERRABLE INITIALLY DEFERRED, "group_id" integer NOT NULL REFERENCES "auth_group" ("id") DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE "accounts_user_user_permissions" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "user_id" bigint NOT NULL REFERENCES "accounts_user" ("id") DEFERRABLE INITIALLY DEFERRED, "permission_id" integer NOT NULL REFERENCES "auth_permission" ("id") DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE "auth_group" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "name" varchar(150) NOT NULL UNIQUE);
CREATE TABLE "auth_group_permissions" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "group_id" integer NOT NULL REFERENCES "auth_group" ("id") DEFERRABLE INITIALLY DEFERRED, "permission_id" integer NOT NULL REFERENCES "auth_permission" ("id") DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE "auth_permission" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "content_type_id" integer NOT NULL REFERENCES "django_content_type" ("id") DEFERRABLE INITIALLY DEFERRED, "codename" varchar(100) NOT NULL, "name" varchar(255) NOT NULL);
INSERT INTO "auth_permission" VALUES(1,1,'add_logentry','Can add log entry');
INSERT INTO "auth_permission" VALUES(2,1,'change_logentry','Can change log entry');
INSERT INTO "auth_permission" VALUES(3,1,'delete_logentry','Can delete log entry');
INSERT INTO "auth_permission" VALUES(4,1,'view_logentry','Can view log entry');
INSERT INTO "auth_permission" VALUES(5,2,'add_permission','Can add permission');
INSERT INTO "auth_permission" VALUES(6,2,'change_permission','Can change permission');
INSERT INTO "auth_permission" VALUES(7,2,'delete_permission','Can delete permission');
INSERT INTO "auth_permission" VALUES(8,2,'view_permission','Can view permission');
INSERT INTO "auth_permission" VALUES(9,3,'add_group','Can add group');
INSERT INTO "auth_permission" VALUES(10,3,'change_group','Can change group');
INSERT INTO "auth_permission" VALUES(11,3,'delete_group','Can delete group');
INSERT INTO "auth_permission" VALUES(12,3,'view_group','Can view group');
INSERT INTO "auth_permission" VALUES(13,4,'add_contenttype','Can add content type');
INSERT INTO "auth_permission" VALUES(14,4,'change_contenttype','Can change content type');
INSERT INTO "auth_permission" VALUES(15,4,'delete_contenttype','Can delete content type');
INSERT INTO "auth_permission" VALUES(16,4,'view_contenttype','Can view content type');
INSERT INTO "auth_permission" VALUES(17,5,'add_session','Can add session');
INSERT INTO "auth_permission" VALUES(18,5,'change_session','Can change session');
INSERT INTO "auth_permission" VALUES(19,5,'delete_session','Can delete session');
INSERT INTO "auth_permission" VALUES(20,5,'view_session','Can view session');
INSERT INTO "auth_permission" VALUES(21,6,'add_accessattempt','Can add access attempt');
INSERT INTO "auth_permission" VALUES(22,6,'change_accessattempt','Can change access attempt');
INSERT INTO "auth_permission" VALUES(23,6,'delete_accessattempt','Can delete access attempt');
INSERT INTO "auth_permission" VALUES(24,6,'view_accessattempt','Can view access attempt');
INSERT INTO "auth_permission" VALUES(25,7,'add_accesslog','Can add access log');
INSERT INTO "auth_permission" VALUES(26,7,'change_accesslog','Can change access log');
INSERT INTO "auth_permission" VALUES(27,7,'delete_accesslog','Can delete access log');
INSERT INTO "auth_permission" VALUES(28,7,'view_accesslog','Can view access log');
INSERT INTO "auth_permission" VALUES(29,8,'add_accessfailurelog','Can add access failure');
INSERT INTO "auth_permission" VALUES(30,8,'change_accessfailurelog','Can change access failure');
INSERT INTO "auth_permission" VALUES(31,8,'delete_accessfailurelog','Can delete access failure');
INSERT INTO "auth_permission" VALUES(32,8,'view_accessfailurelog','Can view access failure');
INSERT INTO "auth_permission" VALUES(33,9,'add_accessattemptexpiration','Can add access attempt expiration');
INSERT INTO "auth_permission" VALUES(34,9,'change_accessattemptexpiration','Can change access attempt expiration');
INSERT INTO "auth_permission" VALUES(35,9,'delete_accessattemptexpiration','Can delete access attempt expiration');
INSERT INTO "auth_permission" VALUES(36,9,'view_accessattemptexpiration','Can view access attempt expiration');
INSERT INTO "auth_permission" VALUES(37,10,'add_schedule','Can add Scheduled task');
INSERT INTO "auth_permission" VALUES(38,10,'change_schedule','Can change Scheduled task');
INSERT INTO "auth_permission" VALUES(39,10,'delete_schedule','Can delete Scheduled task');
INSERT INTO "auth_permission" VALUES(40,10,'view_schedule','Can view Scheduled task');
INSERT INTO "auth_permission" VALUES(41,11,'add_task','Can add Task');
INSERT INTO "auth_permission" VALUES(42,11,'change_task','Can change Task');
INSERT INTO "auth_permission" VALUES(43,11,'delete_task','Can delete Task');
INSERT INTO "auth_permission" VALUES(44,11,'view_task','Can view Task');
INSERT INTO "auth_permission" VALUES(45,12,'add_failure','Can add Failed task');
INSERT INTO "auth_permission" VALUES(46,12,'change_failure','Can change Failed task');
INSERT INTO "auth_permission" VALUES(47,12,'delete_failure','Can delete Failed task');
INSERT INTO "auth_permission" VALUES(48,12,'view_failure','Can view Failed task');
INSERT INTO "auth_permission" VALUES(49,13,'add_success','Can add Successful task');
INSERT INTO "auth_permission" VALUES(50,13,'change_success','Can change Successful task');
INSERT INTO "auth_permission" VALUES(51,13,'delete_success','Can delete Successful task');
INSERT INTO "auth_permission" VALUES(52,13,'view_success','Can view Successful task');
INSERT INTO "auth_permission" VALUES(53,14,'add_ormq','Can add Queued task');
INSERT INTO "auth_permission" VALUES(54,14,'change_ormq','Can change Queued task');
INSERT INTO "auth_permission" VALUES(55,14,'delete_ormq','Can delete Queued task');
INSERT INTO "auth_permission" VALUES(56,14,'view_ormq','Can view Queued task');
INSERT INTO "auth_permission" VALUES(57,15,'add_instance','Can add instance');
INSERT INTO "auth_permission" VALUES(58,15,'change_instance','Can change instance');
INSERT INTO "auth_permission" VALUES(59,15,'delete_instance','Can delete instance');
INSERT INTO "auth_permission" VALUES(60,15,'view_instance','Can view instance');
INSERT INTO "auth_permission" VALUES(61,16,'add_user','Can add user');
INSERT INTO "auth_permission" VALUES(62,16,'change_user','Can change user');
INSERT INTO "auth_permission" VALUES(63,16,'delete_user','Can delete user');
INSERT INTO "auth_permission" VALUES(64,16,'view_user','Can view user');
INSERT INTO "auth_permission" VALUES(65,17,'add_apikey','Can add API key');
INSERT INTO "auth_permission" VALUES(66,17,'change_apikey','Can change API key');
INSERT INTO "auth_permission" VALUES(67,17,'delete_apikey','Can delete API key');
INSERT INTO "auth_permission" VALUES(68,17,'view_apikey','Can view API key');
INSERT INTO "auth_permission" VALUES(69,18,'add_change','Can add change');
INSERT INTO "auth_permission" VALUES(70,18,'change_change','Can change change');
INSERT INTO "auth_permission" VALUES(71,18,'delete_change','Can delete change');
INSERT INTO "auth_permission" VALUES(72,18,'view_change','Can view change');
INSERT INTO "auth_permission" VALUES(73,19,'add_membership','Can add member');
INSERT INTO "auth_permission" VALUES(74,19,'change_membership','Can change member');
INSERT INTO "auth_permission" VALUES(75,19,'delete_membership','Can delete member');
INSERT INTO "auth_permission" VALUES(76,19,'view_membership','Can view member');
INSERT INTO "auth_permission" VALUES(77,20,'add_keycanary','Can add key canary');
INSERT INTO "auth_permission" VALUES(78,20,'change_keycanary','Can change key canary');
INSERT INTO "auth_permission" VALUES(79,20,'delete_keycanary','Can delete key canary');
INSERT INTO "auth_permission" VALUES(80,20,'view_keycanary','Can view key canary');
INSERT INTO "auth_permission" VALUES(81,21,'add_knownkey','Can add known key');
INSERT INTO "auth_permission" VALUES(82,21,'change_knownkey','Can change known key');
INSERT INTO "auth_permission" VALUES(83,21,'delete_knownkey','Can delete known key');
INSERT INTO "auth_permission" VALUES(84,21,'view_knownkey','Can view known key');
INSERT INTO "auth_permission" VALUES(85,22,'add_generation','Can add generation');
INSERT INTO "auth_permission" VALUES(86,22,'change_generation','Can change generation');
INSERT INTO "auth_permission" VALUES(87,22,'delete_generation','Can delete generation');
INSERT INTO "auth_permission" VALUES(88,22,'view_generation','Can view generation');
INSERT INTO "auth_permission" VALUES(89,23,'add_worker','Can add worker');
INSERT INTO "auth_permission" VALUES(90,23,'change_worker','Can change worker');
INSERT INTO "auth_permission" VALUES(91,23,'delete_worker','Can delete worker');
INSERT INTO "auth_permission" VALUES(92,23,'view_worker','Can view worker');
INSERT INTO "auth_permission" VALUES(93,24,'add_share','Can add share');
INSERT INTO "auth_permission" VALUES(94,24,'change_share','Can change share');
INSERT INTO "auth_permission" VALUES(95,24,'delete_share','Can delete share');
INSERT INTO "auth_permission" VALUES(96,24,'view_share','Can view share');
INSERT INTO "auth_permission" VALUES(97,25,'add_work','Can add work');
INSERT INTO "auth_permission" VALUES(98,25,'change_work','Can change work');
INSERT INTO "auth_permission" VALUES(99,25,'delete_work','Can delete work');
INSERT INTO "auth_permission" VALUES(100,25,'view_work','Can view work');
INSERT INTO "auth_permission" VALUES(101,26,'add_span','Can add span');
INSERT INTO "auth_permission" VALUES(102,26,'change_span','Can change span');
INSERT INTO "auth_permission" VALUES(103,26,'delete_span','Can delete span');
INSERT INTO "auth_permission" VALUES(104,26,'view_span','Can view span');
INSERT INTO "auth_permission" VALUES(105,27,'add_tracepin','Can add trace pin');
INSERT INTO "auth_permission" VALUES(106,27,'change_tracepin','Can change trace pin');
INSERT INTO "auth_permission" VALUES(107,27,'delete_tracepin','Can delete trace pin');
INSERT INTO "auth_permission" VALUES(108,27,'view_tracepin','Can view trace pin');
INSERT INTO "auth_permission" VALUES(109,28,'add_evaltemplate','Can add template');
INSERT INTO "auth_permission" VALUES(110,28,'change_evaltemplate','Can change template');
INSERT INTO "auth_permission" VALUES(111,28,'delete_evaltemplate','Can delete template');
INSERT INTO "auth_permission" VALUES(112,28,'view_evaltemplate','Can view template');
INSERT INTO "auth_permission" VALUES(113,29,'add_execution','Can add execution');
INSERT INTO "auth_permission" VALUES(114,29,'change_execution','Can change execution');
INSERT INTO "auth_permission" VALUES(115,29,'delete_execution','Can delete execution');
INSERT INTO "auth_permission" VALUES(116,29,'view_execution','Can view execution');
INSERT INTO "auth_permission" VALUES(117,30,'add_llmconnection','Can add LLM connection');
INSERT INTO "auth_permission" VALUES(118,30,'change_llmconnection','Can change LLM connection');
INSERT INTO "auth_permission" VALUES(119,30,'delete_llmconnection','Can delete LLM connection');
INSERT INTO "auth_permission" VALUES(120,30,'view_llmconnection','Can view LLM connection');
INSERT INTO "auth_permission" VALUES(121,31,'add_rule','Can add rule');
INSERT INTO "auth_permission" VALUES(122,31,'change_rule','Can change rule');
INSERT INTO "auth_permission" VALUES(123,31,'delete_rule','Can delete rule');
INSERT INTO "auth_permission" VALUES(124,31,'view_rule','Can view rule');
INSERT INTO "auth_permission" VALUES(125,32,'add_score','Can add score');
INSERT INTO "auth_permission" VALUES(126,32,'change_score','Can change score');
INSERT INTO "auth_permission" VALUES(127,32,'delete_score','Can delete score');
INSERT INTO "auth_permission" VALUES(128,32,'view_score','Can view score');
INSERT INTO "auth_permission" VALUES(129,33,'add_tally','Can add tally');
INSERT INTO "auth_permission" VALUES(130,33,'change_tally','Can change tally');
INSERT INTO "auth_permission" VALUES(131,33,'delete_tally','Can delete tally');
INSERT INTO "auth_permission" VALUES(132,33,'view_tally','Can view tally');
INSERT INTO "auth_permission" VALUES(133,34,'add_webhook','Can add webhook');
INSERT INTO "auth_permission" VALUES(134,34,'change_webhook','Can change webhook');
INSERT INTO "auth_permission" VALUES(135,34,'delete_webhook','Can delete webhook');
INSERT INTO "auth_permission" VALUES(136,34,'view_webhook','Can view webhook');
INSERT INTO "auth_permission" VALUES(137,35,'add_backfill','Can add backfill');
INSERT INTO "auth_permission" VALUES(138,35,'change_backfill','Can change backfill');
INSERT INTO "auth_permission" VALUES(139,35,'delete_backfill','Can delete backfill');
INSERT INTO "auth_permission" VALUES(140,35,'view_backfill','Can view backfill');
INSERT INTO "auth_permission" VALUES(141,36,'add_run','Can add run');
INSERT INTO "auth_permission" VALUES(142,36,'change_run','Can change run');
INSERT INTO "auth_permission" VALUES(143,36,'delete_run','Can delete run');
INSERT INTO "auth_permission" VALUES(144,36,'view_run','Can view run');
INSERT INTO "auth_permission" VALUES(145,37,'add_dataset','Can add dataset');
INSERT INTO "auth_permission" VALUES(146,37,'change_dataset','Can change dataset');
INSERT INTO "auth_permission" VALUES(147,37,'delete_dataset','Can delete dataset');
INSERT INTO "auth_permission" VALUES(148,37,'view_dataset','Can view dataset');
INSERT INTO "auth_permission" VALUES(149,38,'add_datasetimport','Can add dataset import');
INSERT INTO "auth_permission" VALUES(150,38,'change_datasetimport','Can change dataset import');
INSERT INTO "auth_permission" VALUES(151,38,'delete_datasetimport','Can delete dataset import');
INSERT INTO "auth_permission" VALUES(152,38,'view_datasetimport','Can view dataset import');
INSERT INTO "auth_permission" VALUES(153,39,'add_datasetitem','Can add item');
INSERT INTO "auth_permission" VALUES(154,39,'change_datasetitem','Can change item');
INSERT INTO "auth_permission" VALUES(155,39,'delete_datasetitem','Can delete item');
INSERT INTO "auth_permission" VALUES(156,39,'view_datasetitem','Can view item');
INSERT INTO "auth_permission" VALUES(157,40,'add_datasetschedule','Can add schedule');
INSERT INTO "auth_permission" VALUES(158,40,'change_datasetschedule','Can change schedule');
INSERT INTO "auth_permission" VALUES(159,40,'delete_datasetschedule','Can delete schedule');
INSERT INTO "auth_permission" VALUES(160,40,'view_datasetschedule','Can view schedule');
INSERT INTO "auth_permission" VALUES(161,41,'add_storedsummary','Can add stored summary');
INSERT INTO "auth_permission" VALUES(162,41,'change_storedsummary','Can change stored summary');
INSERT INTO "auth_permission" VALUES(163,41,'delete_storedsummary','Can delete stored summary');
INSERT INTO "auth_permission" VALUES(164,41,'view_storedsummary','Can view stored summary');
INSERT INTO "auth_permission" VALUES(165,42,'add_job','Can add job');
INSERT INTO "auth_permission" VALUES(166,42,'change_job','Can change job');
INSERT INTO "auth_permission" VALUES(167,42,'delete_job','Can delete job');
INSERT INTO "auth_permission" VALUES(168,42,'view_job','Can view job');
INSERT INTO "auth_permission" VALUES(169,43,'add_runitem','Can add row');
INSERT INTO "auth_permission" VALUES(170,43,'change_runitem','Can change row');
INSERT INTO "auth_permission" VALUES(171,43,'delete_runitem','Can delete row');
INSERT INTO "auth_permission" VALUES(172,43,'view_runitem','Can view row');
CREATE TABLE "axes_accessattempt" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "user_agent" varchar(255) NOT NULL, "ip_address" char(39) NULL, "username" varchar(255) NULL, "http_accept" varchar(1025) NOT NULL, "path_info" varchar(255) NOT NULL, "attempt_time" datetime NOT NULL, "get_data" text NOT NULL, "post_data" text NOT NULL, "failures_since_start" integer unsigned NOT NULL CHECK ("failures_since_start" >= 0));
INSERT INTO "axes_accessattempt" VALUES(1,'python-requests/2.34.2','127.0.0.1','member-1','*/*','/admin/login/','2027-01-08 11:11:24.396566','
---------

---------

---------

---------
','username=********************
password=********************
csrfmiddlewaretoken=eICZTna330Mb9cwA64iCu5e4TgHZXqJg
---------
username=********************
password=********************
csrfmiddlewaretoken=Yz2O7jxO9BAV58a6S9cipOpz4RoQPqml
---------
username=********************
password=********************
csrfmiddlewaretoken=Lp3mkOcQEwUT4ODTrmfpjrqV5yACb6AW
---------
username=********************
password=********************
csrfmiddlewaretoken=bPfqKAFwka79LoA9o9X9rLEcJLRK21EH
---------
username=********************
password=********************
csrfmiddlewaretoken=3ONP0qNlyeTZNTAPK3fhRTa9XOQnuLGi',5);
CREATE TABLE "axes_accessattemptexpiration" ("access_attempt_id" integer NOT NULL PRIMARY KEY REFERENCES "axes_accessattempt" ("id") DEFERRABLE INITIALLY DEFERRED, "expires_at" datetime NOT NULL);
CREATE TABLE "axes_accessfailurelog" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "user_agent" varchar(255) NOT NULL, "ip_address" char(39) NULL, "username" varchar(255) NULL, "http_accept" varchar(1025) NOT NULL, "path_info" varchar(255) NOT NULL, "attempt_time" datetime NOT NULL, "locked_out" bool NOT NULL);
CREATE TABLE "axes_accesslog" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "user_agent" varchar(255) NOT NULL, "ip_address" char(39) NULL, "username" varchar(255) NULL, "http_accept" varchar(1025) NOT NULL, "path_info" varchar(255) NOT NULL, "attempt_time" datetime NOT NULL, "logout_time" datetime NULL, "session_hash" varchar(64) NOT NULL);
CREATE TABLE "dispatch_generation" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "value" bigint NOT NULL);
INSERT INTO "dispatch_generation" VALUES(1,1876425182526391322);
CREATE TABLE "dispatch_share" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "destination" varchar(100) NOT NULL, "worker_id" bigint NOT NULL, "held" integer NOT NULL, "wanted" integer NOT NULL, CONSTRAINT "share_once" UNIQUE ("destination", "worker_id"));
INSERT INTO "dispatch_share" VALUES(18,'webhook:2',1,1,1);
INSERT INTO "dispatch_share" VALUES(19,'webhook:1',1,10,10);
CREATE TABLE "dispatch_work" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "kind" varchar(30) NOT NULL, "subject_id" bigint NOT NULL, "instance_id" bigint NOT NULL, "queue" varchar(150) NOT NULL, "source" varchar(50) NOT NULL, "created_at" real NOT NULL, "due_at" real NOT NULL, "waiting_for" text DEFAULT '' NOT NULL, "size" bigint DEFAULT 0 NOT NULL, "attempts" integer DEFAULT 0 NOT NULL, "lost_leases" integer DEFAULT 0 NOT NULL, "worker_id" bigint NULL, "token" bigint NULL, CONSTRAINT "work_once" UNIQUE ("kind", "subject_id"));
INSERT INTO "dispatch_work" VALUES(43,'score-span',38,1,'webhook:2|live','rule:1',1799406783.1927135,1799406783.1927135,'',412,0,0,1,2403185778810637698);
INSERT INTO "dispatch_work" VALUES(44,'score-span',39,1,'webhook:2|live','rule:1',1799406783.1927135,1799406843.4228997,'Waiting to retry. The endpoint answered HTTP 503.',418,1,0,NULL,NULL);
INSERT INTO "dispatch_work" VALUES(47,'answer-row',10,1,'webhook:1|run:6','run:6',1799406783.647666,1799406783.647666,'',20,0,0,1,2132842518124341321);
INSERT INTO "dispatch_work" VALUES(48,'answer-row',11,1,'webhook:1|run:6','run:6',1799406783.647666,1799406843.7825377,'Waiting to retry. The agent answered HTTP 503.',26,1,0,NULL,NULL);
INSERT INTO "dispatch_work" VALUES(49,'score-span',42,1,'webhook:2|live','rule:1',1799406783.9533308,1799406783.9533308,'',420,0,0,NULL,NULL);
INSERT INTO "dispatch_work" VALUES(50,'await-trace',43,1,'local|live','rule:2',1799406783.9533308,1799406783.9533308,'',0,0,0,NULL,NULL);
INSERT INTO "dispatch_work" VALUES(51,'score-span',1,1,'webhook:2|replay','rule:1',1799406784.0337374,1799406784.0337374,'',413,0,0,NULL,NULL);
INSERT INTO "dispatch_work" VALUES(52,'backfill',2,1,'local|background','backfill:2',1799406784.2445605,1799406784.2445605,'',0,0,0,NULL,NULL);
INSERT INTO "dispatch_work" VALUES(53,'answer-row',12,1,'connection:1|run:7','run:7',1799406784.3957176,1799406784.3957176,'',59,0,0,NULL,NULL);
INSERT INTO "dispatch_work" VALUES(54,'answer-row',13,1,'connection:1|run:7','run:7',1799406784.3957176,1799406784.3957176,'',15,0,0,NULL,NULL);
INSERT INTO "dispatch_work" VALUES(57,'score-row',44,1,'webhook:2|run:9','run:9',1799406789.1558101,1799406789.1558101,'',26,0,0,NULL,NULL);
INSERT INTO "dispatch_work" VALUES(58,'score-row',45,1,'connection:1|run:9','run:9',1799406789.1667831,1799406789.1667831,'',26,0,0,NULL,NULL);
INSERT INTO "dispatch_work" VALUES(59,'score-row',46,1,'sandbox:1:0e29ebda-25cb-41ba-9242-74579d4f682c|run:9','run:9',1799406789.1681776,1799406789.1681776,'',26,0,0,NULL,NULL);
INSERT INTO "dispatch_work" VALUES(60,'score-row',47,1,'local|run:9','run:9',1799406789.1695564,1799406789.1695564,'',26,0,0,NULL,NULL);
INSERT INTO "dispatch_work" VALUES(61,'score-row',48,1,'connection:1|run:9','run:9',1799406789.1869688,1799406789.1869688,'',26,0,0,NULL,NULL);
INSERT INTO "dispatch_work" VALUES(62,'feed-run',10,1,'local|run:9','run:9',1799406789.1872816,1799406789.1872816,'',0,0,0,NULL,NULL);
CREATE TABLE "dispatch_worker" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "host" varchar(255) NOT NULL, "pid" integer NOT NULL, "started_at" datetime NOT NULL, "heartbeat_at" datetime NOT NULL);
INSERT INTO "dispatch_worker" VALUES(1,'vm',1152,'2027-01-08 11:11:38.175112','2027-01-08 11:13:03.220');
CREATE TABLE "django_admin_log" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "object_id" text NULL, "object_repr" varchar(200) NOT NULL, "action_flag" smallint unsigned NOT NULL CHECK ("action_flag" >= 0), "change_message" text NOT NULL, "content_type_id" integer NULL REFERENCES "django_content_type" ("id") DEFERRABLE INITIALLY DEFERRED, "user_id" bigint NOT NULL REFERENCES "accounts_user" ("id") DEFERRABLE INITIALLY DEFERRED, "action_time" datetime NOT NULL);
CREATE TABLE "django_content_type" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "app_label" varchar(100) NOT NULL, "model" varchar(100) NOT NULL);
INSERT INTO "django_content_type" VALUES(1,'admin','logentry');
INSERT INTO "django_content_type" VALUES(2,'auth','permission');
INSERT INTO "django_content_type" VALUES(3,'auth','group');
INSERT INTO "django_content_type" VALUES(4,'contenttypes','contenttype');
INSERT INTO "django_content_type" VALUES(5,'sessions','session');
INSERT INTO "django_content_type" VALUES(6,'axes','accessattempt');
INSERT INTO "django_content_type" VALUES(7,'axes','accesslog');
INSERT INTO "django_content_type" VALUES(8,'axes','accessfailurelog');
INSERT INTO "django_content_type" VALUES(9,'axes','accessattemptexpiration');
INSERT INTO "django_content_type" VALUES(10,'django_q','schedule');
INSERT INTO "django_content_type" VALUES(11,'django_q','task');
INSERT INTO "django_content_type" VALUES(12,'django_q','failure');
INSERT INTO "django_content_type" VALUES(13,'django_q','success');
INSERT INTO "django_content_type" VALUES(14,'django_q','ormq');
INSERT INTO "django_content_type" VALUES(15,'accounts','instance');
INSERT INTO "django_content_type" VALUES(16,'accounts','user');
INSERT INTO "django_content_type" VALUES(17,'accounts','apikey');
INSERT INTO "django_content_type" VALUES(18,'accounts','change');
INSERT INTO "django_content_type" VALUES(19,'accounts','membership');
INSERT INTO "django_content_type" VALUES(20,'outbound','keycanary');
INSERT INTO "django_content_type" VALUES(21,'outbound','knownkey');
INSERT INTO "django_content_type" VALUES(22,'dispatch','generation');
INSERT INTO "django_content_type" VALUES(23,'dispatch','worker');
INSERT INTO "django_content_type" VALUES(24,'dispatch','share');
INSERT INTO "django_content_type" VALUES(25,'dispatch','work');
INSERT INTO "django_content_type" VALUES(26,'traces','span');
INSERT INTO "django_content_type" VALUES(27,'traces','tracepin');
INSERT INTO "django_content_type" VALUES(28,'webhooks','evaltemplate');
INSERT INTO "django_content_type" VALUES(29,'webhooks','execution');
INSERT INTO "django_content_type" VALUES(30,'webhooks','llmconnection');
INSERT INTO "django_content_type" VALUES(31,'webhooks','rule');
INSERT INTO "django_content_type" VALUES(32,'webhooks','score');
INSERT INTO "django_content_type" VALUES(33,'webhooks','tally');
INSERT INTO "django_content_type" VALUES(34,'webhooks','webhook');
INSERT INTO "django_content_type" VALUES(35,'webhooks','backfill');
INSERT INTO "django_content_type" VALUES(36,'experiments','run');
INSERT INTO "django_content_type" VALUES(37,'experiments','dataset');
INSERT INTO "django_content_type" VALUES(38,'experiments','datasetimport');
INSERT INTO "django_content_type" VALUES(39,'experiments','datasetitem');
INSERT INTO "django_content_type" VALUES(40,'experiments','datasetschedule');
INSERT INTO "django_content_type" VALUES(41,'experiments','storedsummary');
INSERT INTO "django_content_type" VALUES(42,'experiments','job');
INSERT INTO "django_content_type" VALUES(43,'experiments','runitem');
CREATE TABLE "django_migrations" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "app" varchar(255) NOT NULL, "name" varchar(255) NOT NULL, "applied" datetime NOT NULL);
INSERT INTO "django_migrations" VALUES(1,'contenttypes','0001_initial','2027-01-08 11:09:49.918737');
INSERT INTO "django_migrations" VALUES(2,'contenttypes','0002_remove_content_type_name','2027-01-08 11:09:49.977863');
INSERT INTO "django_migrations" VALUES(3,'auth','0001_initial','2027-01-08 11:09:50.071318');
INSERT INTO "django_migrations" VALUES(4,'auth','0002_alter_permission_name_max_length','2027-01-08 11:09:50.112661');
INSERT INTO "django_migrations" VALUES(5,'auth','0003_alter_user_email_max_length','2027-01-08 11:09:50.143928');
INSERT INTO "django_migrations" VALUES(6,'auth','0004_alter_user_username_opts','2027-01-08 11:09:50.205695');
INSERT INTO "django_migrations" VALUES(7,'auth','0005_alter_user_last_login_null','2027-01-08 11:09:50.270540');
INSERT INTO "django_migrations" VALUES(8,'auth','0006_require_contenttypes_0002','2027-01-08 11:09:50.272310');
INSERT INTO "django_migrations" VALUES(9,'auth','0007_alter_validators_add_error_messages','2027-01-08 11:09:50.306209');
INSERT INTO "django_migrations" VALUES(10,'auth','0008_alter_user_username_max_length','2027-01-08 11:09:50.332327');
INSERT INTO "django_migrations" VALUES(11,'auth','0009_alter_user_last_name_max_length','2027-01-08 11:09:50.375885');
INSERT INTO "django_migrations" VALUES(12,'auth','0010_alter_group_name_max_length','2027-01-08 11:09:50.404863');
INSERT INTO "django_migrations" VALUES(13,'auth','0011_update_proxy_permissions','2027-01-08 11:09:50.444674');
INSERT INTO "django_migrations" VALUES(14,'auth','0012_alter_user_first_name_max_length','2027-01-08 11:09:50.500921');
INSERT INTO "django_migrations" VALUES(15,'accounts','0001_initial','2027-01-08 11:09:50.691550');
INSERT INTO "django_migrations" VALUES(16,'admin','0001_initial','2027-01-08 11:09:50.833685');
INSERT INTO "django_migrations" VALUES(17,'admin','0002_logentry_remove_auto_add','2027-01-08 11:09:50.910025');
INSERT INTO "django_migrations" VALUES(18,'admin','0003_logentry_add_action_flag_choices','2027-01-08 11:09:50.951767');
INSERT INTO "django_migrations" VALUES(19,'axes','0001_initial','2027-01-08 11:09:50.987935');
INSERT INTO "django_migrations" VALUES(20,'axes','0002_auto_20151217_2044','2027-01-08 11:09:51.225446');
INSERT INTO "django_migrations" VALUES(21,'axes','0003_auto_20160322_0929','2027-01-08 11:09:51.293302');
INSERT INTO "django_migrations" VALUES(22,'axes','0004_auto_20181024_1538','2027-01-08 11:09:51.377338');
INSERT INTO "django_migrations" VALUES(23,'axes','0005_remove_accessattempt_trusted','2027-01-08 11:09:51.447259');
INSERT INTO "django_migrations" VALUES(24,'axes','0006_remove_accesslog_trusted','2027-01-08 11:09:51.480803');
INSERT INTO "django_migrations" VALUES(25,'axes','0007_alter_accessattempt_unique_together','2027-01-08 11:09:51.589576');
INSERT INTO "django_migrations" VALUES(26,'axes','0008_accessfailurelog','2027-01-08 11:09:51.642861');
INSERT INTO "django_migrations" VALUES(27,'axes','0009_add_session_hash','2027-01-08 11:09:51.686993');
INSERT INTO "django_migrations" VALUES(28,'axes','0010_accessattemptexpiration','2027-01-08 11:09:51.714050');
INSERT INTO "django_migrations" VALUES(29,'dispatch','0001_initial','2027-01-08 11:09:51.783037');
INSERT INTO "django_migrations" VALUES(30,'django_q','0001_initial','2027-01-08 11:09:51.813746');
INSERT INTO "django_migrations" VALUES(31,'django_q','0002_auto_20150630_1624','2027-01-08 11:09:51.907233');
INSERT INTO "django_migrations" VALUES(32,'django_q','0003_auto_20150708_1326','2027-01-08 11:09:52.013707');
INSERT INTO "django_migrations" VALUES(33,'django_q','0004_auto_20150710_1043','2027-01-08 11:09:52.065993');
INSERT INTO "django_migrations" VALUES(34,'django_q','0005_auto_20150718_1506','2027-01-08 11:09:52.114518');
INSERT INTO "django_migrations" VALUES(35,'django_q','0006_auto_20150805_1817','2027-01-08 11:09:52.140503');
INSERT INTO "django_migrations" VALUES(36,'django_q','0007_ormq','2027-01-08 11:09:52.157126');
INSERT INTO "django_migrations" VALUES(37,'django_q','0008_auto_20160224_1026','2027-01-08 11:09:52.177530');
INSERT INTO "django_migrations" VALUES(38,'django_q','0009_auto_20171009_0915','2027-01-08 11:09:52.228990');
INSERT INTO "django_migrations" VALUES(39,'django_q','0010_auto_20200610_0856','2027-01-08 11:09:52.336706');
INSERT INTO "django_migrations" VALUES(40,'django_q','0011_auto_20200628_1055','2027-01-08 11:09:52.376333');
INSERT INTO "django_migrations" VALUES(41,'django_q','0012_auto_20200702_1608','2027-01-08 11:09:52.392672');
INSERT INTO "django_migrations" VALUES(42,'django_q','0013_task_attempt_count','2027-01-08 11:09:52.438988');
INSERT INTO "django_migrations" VALUES(43,'django_q','0014_schedule_cluster','2027-01-08 11:09:52.466589');
INSERT INTO "django_migrations" VALUES(44,'django_q','0015_alter_schedule_schedule_type','2027-01-08 11:09:52.502551');
INSERT INTO "django_migrations" VALUES(45,'django_q','0016_schedule_intended_date_kwarg','2027-01-08 11:09:52.546659');
INSERT INTO "django_migrations" VALUES(46,'django_q','0017_task_cluster_alter','2027-01-08 11:09:52.622342');
INSERT INTO "django_migrations" VALUES(47,'django_q','0018_task_success_index','2027-01-08 11:09:52.646938');
INSERT INTO "django_migrations" VALUES(48,'django_q','0019_alter_task_options_alter_ormq_key_alter_ormq_lock_and_more','2027-01-08 11:09:53.089368');
INSERT INTO "django_migrations" VALUES(49,'experiments','0001_initial','2027-01-08 11:09:55.412260');
INSERT INTO "django_migrations" VALUES(50,'outbound','0001_initial','2027-01-08 11:09:55.426653');
INSERT INTO "django_migrations" VALUES(51,'sessions','0001_initial','2027-01-08 11:09:55.446710');
INSERT INTO "django_migrations" VALUES(52,'traces','0001_initial','2027-01-08 11:09:55.586802');
INSERT INTO "django_migrations" VALUES(53,'webhooks','0001_initial','2027-01-08 11:09:59.908391');
CREATE TABLE "django_q_ormq" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "key" varchar(100) NOT NULL, "payload" text NOT NULL, "lock" datetime NULL);
INSERT INTO "django_q_ormq" VALUES(6,'evalhub','gAWVGQEAAAAAAAB9lCiMAmlklIwgZTE4ZTUwYmVjMDRmNDA3ZTg5ODY2ZWUxYWFhMDUyYWaUjARuYW1llIwcbWFpbmUtcGx1dG8tbWFnbmVzaXVtLXdpbnRlcpSMBGZ1bmOUjB1ldmFsaHViLmRpc3BhdGNoLnBlcmlvZGljLnJ1bpSMBGFyZ3OUjAlyZXRlbnRpb26UhZSMBWdyb3VwlIwJcmV0ZW50aW9ulIwHY2x1c3RlcpROjAZrd2FyZ3OUfZSMB3N0YXJ0ZWSUjAhkYXRldGltZZSMCGRhdGV0aW1llJOUQwoH6wEICw0nCx6ClGgQjAh0aW1lem9uZZSTlGgQjAl0aW1lZGVsdGGUk5RLAEsASwCHlFKUhZRSlIaUUpR1Lg:1xm7ud:Ji81cGTljKAPkySivNJoCQDsKyiArXWyJd9el10mI8M','2027-01-08 11:13:39.729167');
INSERT INTO "django_q_ormq" VALUES(7,'evalhub','gAWVMwEAAAAAAAB9lCiMAmlklIwgMzc3M2E5ZGQ3N2QwNGRlNTlkZDk4MDFkY2M0MDE2NGGUjARuYW1llIwgZGVjZW1iZXItYXZvY2Fkby10YW5nby1zcGFnaGV0dGmUjARmdW5jlIwdZXZhbGh1Yi5kaXNwYXRjaC5wZXJpb2RpYy5ydW6UjARhcmdzlIwUZmluaXNoLXJ1bi1kZWxldGlvbnOUhZSMBWdyb3VwlIwUZmluaXNoLXJ1bi1kZWxldGlvbnOUjAdjbHVzdGVylE6MBmt3YXJnc5R9lIwHc3RhcnRlZJSMCGRhdGV0aW1llIwIZGF0ZXRpbWWUk5RDCgfrAQgLDScLQCiUaBCMCHRpbWV6b25llJOUaBCMCXRpbWVkZWx0YZSTlEsASwBLAIeUUpSFlFKUhpRSlHUu:1xm7ud:3-zQExBaPzKrpwn9W9OnZUc4gSeuHuvMEIgGqXvebZ0','2027-01-08 11:13:39.737500');
INSERT INTO "django_q_ormq" VALUES(8,'evalhub','gAWVIwEAAAAAAAB9lCiMAmlklIwgM2M3ODM4YmZkYTlmNDllMzgyZjY4ODAxYmMwNzJkNTGUjARuYW1llIwcc2V2ZW50ZWVuLXZpb2xldC15ZWxsb3ctc2lua5SMBGZ1bmOUjB1ldmFsaHViLmRpc3BhdGNoLnBlcmlvZGljLnJ1bpSMBGFyZ3OUjA5maXJlLXNjaGVkdWxlc5SFlIwFZ3JvdXCUjA5maXJlLXNjaGVkdWxlc5SMB2NsdXN0ZXKUTowGa3dhcmdzlH2UjAdzdGFydGVklIwIZGF0ZXRpbWWUjAhkYXRldGltZZSTlEMKB-sBCAsNJwt17JRoEIwIdGltZXpvbmWUk5RoEIwJdGltZWRlbHRhlJOUSwBLAEsAh5RSlIWUUpSGlFKUdS4:1xm7ud:bXfmI97Ew9RHmMRKHRZ3Vn9i8DICoxO9ZzlBuLloBTo','2027-01-08 11:13:39.751282');
INSERT INTO "django_q_ormq" VALUES(9,'evalhub','gAWVJAEAAAAAAAB9lCiMAmlklIwgYjZmOGU4MGNkZDBiNDRhODlkMDllZTExODQ2YjZjYjKUjARuYW1llIwdb3h5Z2VuLWVkd2FyZC1qb2hubnktZGVsYXdhcmWUjARmdW5jlIwdZXZhbGh1Yi5kaXNwYXRjaC5wZXJpb2RpYy5ydW6UjARhcmdzlIwOc3dlZXAtZGF0YXNldHOUhZSMBWdyb3VwlIwOc3dlZXAtZGF0YXNldHOUjAdjbHVzdGVylE6MBmt3YXJnc5R9lIwHc3RhcnRlZJSMCGRhdGV0aW1llIwIZGF0ZXRpbWWUk5RDCgfrAQgLDScLeZ6UaBCMCHRpbWV6b25llJOUaBCMCXRpbWVkZWx0YZSTlEsASwBLAIeUUpSFlFKUhpRSlHUu:1xm7ud:mppFBS5AblDLyyhlHK1lq0ENehWhlx5gp3d1eJmu1_Q','2027-01-08 11:13:39.752157');
CREATE TABLE "django_q_schedule" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "func" varchar(256) NOT NULL, "hook" varchar(256) NULL, "args" text NULL, "kwargs" text NULL, "repeats" integer NOT NULL, "next_run" datetime NULL, "task" varchar(100) NULL, "name" varchar(100) NULL, "minutes" smallint unsigned NULL CHECK ("minutes" >= 0), "cron" varchar(100) NULL, "cluster" varchar(100) NULL, "schedule_type" varchar(2) NOT NULL, "intended_date_kwarg" varchar(100) NULL);
INSERT INTO "django_q_schedule" VALUES(1,'evalhub.dispatch.periodic.run',NULL,'''retention''',NULL,-1,'2027-01-08 11:14:00','e18e50bec04f407e89866ee1aaa052af','retention',1,NULL,NULL,'I',NULL);
INSERT INTO "django_q_schedule" VALUES(2,'evalhub.dispatch.periodic.run',NULL,'''finish-run-deletions''',NULL,-1,'2027-01-08 11:14:00','3773a9dd77d04de59dd9801dcc40164a','finish-run-deletions',1,NULL,NULL,'I',NULL);
INSERT INTO "django_q_schedule" VALUES(3,'evalhub.dispatch.periodic.run',NULL,'''fire-schedules''',NULL,-1,'2027-01-08 11:14:00','3c7838bfda9f49e382f68801bc072d51','fire-schedules',1,NULL,NULL,'I',NULL);
INSERT INTO "django_q_schedule" VALUES(4,'evalhub.dispatch.periodic.run',NULL,'''sweep-datasets''',NULL,-1,'2027-01-08 11:14:00','b6f8e80cdd0b44a89d09ee11846b6cb2','sweep-datasets',1,NULL,NULL,'I',NULL);
CREATE TABLE "django_q_task" ("name" varchar(100) NOT NULL, "func" varchar(256) NOT NULL, "hook" varchar(256) NULL, "args" text NULL, "kwargs" text NULL, "result" text NULL, "started" datetime NOT NULL, "stopped" datetime NOT NULL, "success" bool NOT NULL, "id" varchar(32) NOT NULL PRIMARY KEY, "group" varchar(100) NULL, "attempt_count" integer NOT NULL, "cluster" varchar(100) NULL);
CREATE TABLE "django_session" ("session_key" varchar(40) NOT NULL PRIMARY KEY, "session_data" text NOT NULL, "expire_date" datetime NOT NULL);
INSERT INTO "django_session" VALUES('bdeu9epdgoqzzrkhwf6d2sjqx0y6ngwl','.eJxVjMsOwiAQRf-FtSEwQ3m4dO83kIGhUjU0Ke3K-O_apAvd3nPOfYlI21rj1ssSJxZnocXpd0uUH6XtgO_UbrPMc1uXKcldkQft8jpzeV4O9--gUq_fGgOABSxJqwHYBueLccaN1pmcMjvUGUZFxBZyskEhDejRFY_MCliJ9we_pTc7:1xm7sN:KYUO-LbAjnsZ_lo3YFqJ1c6bOHnurY_tvQlGX4xwgF0','2027-01-22 11:11:19.016778');
CREATE TABLE "experiments_dataset" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "uid" varchar(100) NOT NULL, "created_by" varchar(200) NOT NULL, "created_at" datetime NOT NULL, "updated_at" datetime NOT NULL, "name" varchar(200) NOT NULL, "description" text NOT NULL, "metadata" text NULL, "item_count" integer unsigned NOT NULL CHECK ("item_count" >= 0), "next_position" bigint NOT NULL, "latest_version" datetime NOT NULL, "deleted_at" datetime NULL, "instance_id" bigint NOT NULL REFERENCES "accounts_instance" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "dataset_unique_uid" UNIQUE ("instance_id", "uid"));
INSERT INTO "experiments_dataset" VALUES(1,'22da2a80-20cb-47fd-beef-401110d3dc44','key second (eh_2bde3a21)','2027-01-08 11:11:16.433213','2027-01-08 11:11:16.449356','private','',NULL,0,0,'2027-01-08 11:11:16.433252',NULL,2);
INSERT INTO "experiments_dataset" VALUES(2,'1336bce3-7080-46a6-9dfb-d5577d0d1961','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.472249','2027-01-08 11:13:03.153638','cases','',NULL,2,2,'2027-01-08 11:13:03.153547',NULL,1);
INSERT INTO "experiments_dataset" VALUES(3,'fe17b95e-4173-4ddc-b571-8dc8a1685e94','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.586946','2027-01-08 11:11:25.652069','failing','',NULL,2,2,'2027-01-08 11:11:25.651944',NULL,1);
INSERT INTO "experiments_dataset" VALUES(4,'38a392d2-80ee-48a9-a94a-58ae3e77375a','key first admin key (eh_87ce2701)','2027-01-08 11:12:55.864183','2027-01-08 11:12:56.002989','traced','',NULL,1,1,'2027-01-08 11:12:56.002869',NULL,1);
INSERT INTO "experiments_dataset" VALUES(5,'0ca54af3-23c3-4fb0-a653-081423a1b4df','key first admin key (eh_87ce2701)','2027-01-08 11:13:03.220614','2027-01-08 11:13:03.435140','interrupted','',NULL,2,2,'2027-01-08 11:13:03.435067',NULL,1);
INSERT INTO "experiments_dataset" VALUES(6,'14ec389c-fc4a-4dfd-8d7d-d7b6b0541ffc','key first admin key (eh_87ce2701)','2027-01-08 11:13:04.755703','2027-01-08 11:13:04.879361','reported','',NULL,11,11,'2027-01-08 11:13:04.879275',NULL,1);
CREATE TABLE "experiments_datasetimport" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "staged_at" datetime NULL, "published_at" datetime NULL, "dataset_id" bigint NOT NULL REFERENCES "experiments_dataset" ("id") DEFERRABLE INITIALLY DEFERRED);
INSERT INTO "experiments_datasetimport" VALUES(1,'2027-01-08 11:11:25.569964','2027-01-08 11:11:25.570249',2);
INSERT INTO "experiments_datasetimport" VALUES(2,'2027-01-08 11:11:25.651671','2027-01-08 11:11:25.651944',3);
INSERT INTO "experiments_datasetimport" VALUES(3,'2027-01-08 11:12:56.002484','2027-01-08 11:12:56.002869',4);
INSERT INTO "experiments_datasetimport" VALUES(4,'2027-01-08 11:13:03.434880','2027-01-08 11:13:03.435067',5);
INSERT INTO "experiments_datasetimport" VALUES(5,'2027-01-08 11:13:04.879036','2027-01-08 11:13:04.879275',6);
CREATE TABLE "experiments_datasetitem" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "uid" varchar(100) NOT NULL, "version" integer unsigned NOT NULL CHECK ("version" >= 0), "position" bigint NOT NULL, "created_at" datetime NOT NULL, "valid_from" datetime NOT NULL, "valid_to" datetime NULL, "status" varchar(10) NOT NULL, "source_trace_id" varchar(100) NOT NULL, "source_observation_id" varchar(100) NOT NULL, "size" integer unsigned NOT NULL CHECK ("size" >= 0), "input" text NOT NULL, "expected_output" text NULL, "metadata" text NULL, "dataset_id" bigint NOT NULL REFERENCES "experiments_dataset" ("id") DEFERRABLE INITIALLY DEFERRED, "instance_id" bigint NOT NULL REFERENCES "accounts_instance" ("id") DEFERRABLE INITIALLY DEFERRED, "source_import_id" bigint NULL REFERENCES "experiments_datasetimport" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "datasetitem_unique_version" UNIQUE ("instance_id", "uid", "version"));
INSERT INTO "experiments_datasetitem" VALUES(1,'9e14b1cc-5878-4e36-b246-f1e964729843',1,0,'2027-01-08 11:11:25.555026','2027-01-08 11:11:25.472271','2027-01-08 11:13:03.153547','ACTIVE','','',44,'{"z":9007199254740993,"a":"é\u0000"}','"Paris"',NULL,2,1,1);
INSERT INTO "experiments_datasetitem" VALUES(2,'512cba52-c885-47d6-bb7b-bad138c2814b',1,1,'2027-01-08 11:11:25.555026','2027-01-08 11:11:25.472271',NULL,'ACTIVE','','',15,'"France"','"Paris"',NULL,2,1,1);
INSERT INTO "experiments_datasetitem" VALUES(3,'b1f30499-f8ce-49dc-9787-cc64c0840e56',1,0,'2027-01-08 11:11:25.638598','2027-01-08 11:11:25.586966',NULL,'ACTIVE','','',15,'"France"','"Paris"',NULL,3,1,2);
INSERT INTO "experiments_datasetitem" VALUES(4,'32771980-882f-4632-ab07-5b7fde811bf7',1,1,'2027-01-08 11:11:25.638598','2027-01-08 11:11:25.586966',NULL,'ACTIVE','','',21,'"fault:reject"','"Paris"',NULL,3,1,2);
INSERT INTO "experiments_datasetitem" VALUES(5,'6c717416-c68a-4457-bbf8-7b9f14355b14',1,0,'2027-01-08 11:12:55.967897','2027-01-08 11:12:55.864204',NULL,'ACTIVE','','',15,'"France"','"Paris"',NULL,4,1,3);
INSERT INTO "experiments_datasetitem" VALUES(6,'9e14b1cc-5878-4e36-b246-f1e964729843',2,0,'2027-01-08 11:11:25.555026','2027-01-08 11:13:03.153547',NULL,'ACTIVE','','',59,'{"z":9007199254740993,"a":"é\u0000"}','"Paris"','{"edited":true}',2,1,NULL);
INSERT INTO "experiments_datasetitem" VALUES(7,'58d23fcd-e70d-4e71-a3ad-7b7d9f31de93',1,0,'2027-01-08 11:13:03.372889','2027-01-08 11:13:03.220629',NULL,'ACTIVE','','',20,'"fault:block"','"Paris"',NULL,5,1,4);
INSERT INTO "experiments_datasetitem" VALUES(8,'a93fca57-a44d-4ece-aca1-39247a968ace',1,1,'2027-01-08 11:13:03.372889','2027-01-08 11:13:03.220629',NULL,'ACTIVE','','',26,'"fault:unavailable"','"Paris"',NULL,5,1,4);
INSERT INTO "experiments_datasetitem" VALUES(9,'70367e9d-51af-42fa-9501-bed8b206f3ec',1,0,'2027-01-08 11:13:04.830007','2027-01-08 11:13:04.755719',NULL,'ACTIVE','','',19,'"Question 0"','"Paris"',NULL,6,1,5);
INSERT INTO "experiments_datasetitem" VALUES(10,'38586f0d-d30f-484f-b293-d7bf0f69aed9',1,1,'2027-01-08 11:13:04.830007','2027-01-08 11:13:04.755719',NULL,'ACTIVE','','',19,'"Question 1"','"Paris"',NULL,6,1,5);
INSERT INTO "experiments_datasetitem" VALUES(11,'160fdbb5-747c-4d0c-8a57-77a2d7de6afa',1,2,'2027-01-08 11:13:04.830007','2027-01-08 11:13:04.755719',NULL,'ACTIVE','','',19,'"Question 2"','"Paris"',NULL,6,1,5);
INSERT INTO "experiments_datasetitem" VALUES(12,'2819fe6d-c05a-4a1c-9375-88960804141a',1,3,'2027-01-08 11:13:04.830007','2027-01-08 11:13:04.755719',NULL,'ACTIVE','','',19,'"Question 3"','"Paris"',NULL,6,1,5);
INSERT INTO "experiments_datasetitem" VALUES(13,'064bd864-5ea1-4251-93e7-002812b62856',1,4,'2027-01-08 11:13:04.830007','2027-01-08 11:13:04.755719',NULL,'ACTIVE','','',19,'"Question 4"','"Paris"',NULL,6,1,5);
INSERT INTO "experiments_datasetitem" VALUES(14,'c8a8cd16-3458-48b5-b202-14e2ba612de5',1,5,'2027-01-08 11:13:04.830007','2027-01-08 11:13:04.755719',NULL,'ACTIVE','','',19,'"Question 5"','"Paris"',NULL,6,1,5);
INSERT INTO "experiments_datasetitem" VALUES(15,'0f6977ae-ad6a-4ab2-a7b7-42ef7b1af649',1,6,'2027-01-08 11:13:04.830007','2027-01-08 11:13:04.755719',NULL,'ACTIVE','','',19,'"Question 6"','"Paris"',NULL,6,1,5);
INSERT INTO "experiments_datasetitem" VALUES(16,'733716bb-4ae8-4478-a48e-c1c96dd4e4b8',1,7,'2027-01-08 11:13:04.830007','2027-01-08 11:13:04.755719',NULL,'ACTIVE','','',19,'"Question 7"','"Paris"',NULL,6,1,5);
INSERT INTO "experiments_datasetitem" VALUES(17,'2fad5227-e75e-4f58-b8e5-ffabc557ab90',1,8,'2027-01-08 11:13:04.830007','2027-01-08 11:13:04.755719',NULL,'ACTIVE','','',19,'"Question 8"','"Paris"',NULL,6,1,5);
INSERT INTO "experiments_datasetitem" VALUES(18,'4fbe5c2f-93cc-428a-9e69-1ab3566b4621',1,9,'2027-01-08 11:13:04.830007','2027-01-08 11:13:04.755719',NULL,'ACTIVE','','',19,'"Question 9"','"Paris"',NULL,6,1,5);
INSERT INTO "experiments_datasetitem" VALUES(19,'26af0731-0efb-4a58-8f2d-00b8fe814e42',1,10,'2027-01-08 11:13:04.830007','2027-01-08 11:13:04.755719',NULL,'ACTIVE','','',20,'"Question 10"','"Paris"',NULL,6,1,5);
CREATE TABLE "experiments_datasetschedule" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "uid" varchar(100) NOT NULL, "created_by" varchar(200) NOT NULL, "created_at" datetime NOT NULL, "updated_at" datetime NOT NULL, "enabled" bool NOT NULL, "experiment_config" text NOT NULL, "mode" varchar(10) NOT NULL, "times" text NOT NULL, "timezone" varchar(64) NOT NULL, "weekdays" text NOT NULL, "days_of_month" text NOT NULL, "interval_value" integer unsigned NULL CHECK ("interval_value" >= 0), "interval_unit" varchar(10) NOT NULL, "next_run_at" datetime NULL, "last_run_at" datetime NULL, "last_error" text NOT NULL, "dataset_id" bigint NOT NULL UNIQUE REFERENCES "experiments_dataset" ("id") DEFERRABLE INITIALLY DEFERRED, "instance_id" bigint NOT NULL REFERENCES "accounts_instance" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "datasetschedule_unique_uid" UNIQUE ("instance_id", "uid"));
INSERT INTO "experiments_datasetschedule" VALUES(1,'39e59f98-b475-4fe3-a636-875a846d57d5','key first admin key (eh_87ce2701)','2027-01-08 11:13:02.954858','2027-01-08 11:13:03.074432',0,'{"datasetId":"1336bce3-7080-46a6-9dfb-d5577d0d1961","webhookId":"986335b9-c311-482b-aeb0-919ddcbfbf14","evaluatorIds":["bf1c86c2-2057-43d7-ae3a-30ba09946f5d","2f47e0af-1932-4086-866c-e2c63bebb0af","0e29ebda-25cb-41ba-9242-74579d4f682c","evalhub-exact-match-v1"],"outputComparerIds":["ef181b32-6a0e-4fa5-b67a-10d30194f901"],"evalConnectionId":"19be4eeb-ad63-4eba-b844-d98dad192474"}','calendar','["06:00"]','UTC','[]','[]',NULL,'',NULL,NULL,'',2,1);
CREATE TABLE "experiments_job" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "uid" varchar(100) NOT NULL, "created_by" varchar(200) NOT NULL, "created_at" datetime NOT NULL, "updated_at" datetime NOT NULL, "action" varchar(10) NOT NULL, "status" varchar(10) NOT NULL, "config" text NOT NULL, "scorer_keys" text NOT NULL, "error" text NOT NULL, "total" integer unsigned NOT NULL CHECK ("total" >= 0), "completed" integer unsigned NOT NULL CHECK ("completed" >= 0), "failed" integer unsigned NOT NULL CHECK ("failed" >= 0), "fed_to" bigint NULL, "instance_id" bigint NOT NULL REFERENCES "accounts_instance" ("id") DEFERRABLE INITIALLY DEFERRED, "run_id" bigint NOT NULL REFERENCES "experiments_run" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "job_unique_uid" UNIQUE ("instance_id", "uid"));
INSERT INTO "experiments_job" VALUES(1,'3ce3c831-6ddf-45cd-9382-b035aadbc7fd','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.724578','2027-01-08 11:12:55.668967','run','completed','{"runName":"agent","datasetId":"1336bce3-7080-46a6-9dfb-d5577d0d1961","webhookId":"986335b9-c311-482b-aeb0-919ddcbfbf14","evaluatorIds":["bf1c86c2-2057-43d7-ae3a-30ba09946f5d","2f47e0af-1932-4086-866c-e2c63bebb0af","0e29ebda-25cb-41ba-9242-74579d4f682c","evalhub-exact-match-v1"],"outputComparerIds":["ef181b32-6a0e-4fa5-b67a-10d30194f901"],"evalConnectionId":"19be4eeb-ad63-4eba-b844-d98dad192474"}','["0","1","2","3","4"]','',2,2,0,NULL,1,1);
INSERT INTO "experiments_job" VALUES(2,'4e470e34-df77-421a-97cd-fc09ed9e2516','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.906621','2027-01-08 11:12:55.689213','run','completed','{"runName":"model","datasetId":"1336bce3-7080-46a6-9dfb-d5577d0d1961","llmConnectionId":"19be4eeb-ad63-4eba-b844-d98dad192474","promptTemplate":"Answer: {{input}}","evaluatorIds":["bf1c86c2-2057-43d7-ae3a-30ba09946f5d","2f47e0af-1932-4086-866c-e2c63bebb0af","0e29ebda-25cb-41ba-9242-74579d4f682c","evalhub-exact-match-v1"],"outputComparerIds":["ef181b32-6a0e-4fa5-b67a-10d30194f901"],"evalConnectionId":"19be4eeb-ad63-4eba-b844-d98dad192474"}','["0","1","2","3","4"]','',2,2,0,NULL,1,2);
INSERT INTO "experiments_job" VALUES(3,'2b2b1d0e-25e2-4e69-8120-e51a66e1399f','key first admin key (eh_87ce2701)','2027-01-08 11:11:26.052798','2027-01-08 11:12:55.669089','run','completed','{"runName":"failed-agent","datasetId":"fe17b95e-4173-4ddc-b571-8dc8a1685e94","webhookId":"986335b9-c311-482b-aeb0-919ddcbfbf14","evaluatorIds":["bf1c86c2-2057-43d7-ae3a-30ba09946f5d","2f47e0af-1932-4086-866c-e2c63bebb0af","0e29ebda-25cb-41ba-9242-74579d4f682c","evalhub-exact-match-v1"],"outputComparerIds":["ef181b32-6a0e-4fa5-b67a-10d30194f901"],"evalConnectionId":"19be4eeb-ad63-4eba-b844-d98dad192474"}','["0","1","2","3","4"]','',2,1,1,NULL,1,3);
INSERT INTO "experiments_job" VALUES(4,'6890f534-542a-4254-82e8-b78c60403563','key first admin key (eh_87ce2701)','2027-01-08 11:11:26.195790','2027-01-08 11:12:55.669191','run','completed','{"runName":"failed-model","datasetId":"fe17b95e-4173-4ddc-b571-8dc8a1685e94","llmConnectionId":"19be4eeb-ad63-4eba-b844-d98dad192474","promptTemplate":"Answer: {{input}}","evaluatorIds":["bf1c86c2-2057-43d7-ae3a-30ba09946f5d","2f47e0af-1932-4086-866c-e2c63bebb0af","0e29ebda-25cb-41ba-9242-74579d4f682c","evalhub-exact-match-v1"],"outputComparerIds":["ef181b32-6a0e-4fa5-b67a-10d30194f901"],"evalConnectionId":"19be4eeb-ad63-4eba-b844-d98dad192474"}','["0","1","2","3","4"]','',2,1,1,NULL,1,4);
INSERT INTO "experiments_job" VALUES(5,'68bfef45-04ac-45d5-bba6-8695c2e25137','key first admin key (eh_87ce2701)','2027-01-08 11:12:56.082848','2027-01-08 11:12:56.227481','run','completed','{"runName":"traced","datasetId":"38a392d2-80ee-48a9-a94a-58ae3e77375a","webhookId":"986335b9-c311-482b-aeb0-919ddcbfbf14"}','[]','',1,1,0,NULL,1,5);
INSERT INTO "experiments_job" VALUES(6,'5a4faeb0-3b3e-4c22-a652-9623b4bd0ec9','key first admin key (eh_87ce2701)','2027-01-08 11:13:01.851114','2027-01-08 11:13:02.730135','rescore','completed','{"evaluatorIds":["evalhub-no-tool-errors-v1"]}','["0"]','',1,1,0,NULL,1,5);
INSERT INTO "experiments_job" VALUES(7,'ced39e52-4a47-4308-b692-f2baa55c87eb','key first admin key (eh_87ce2701)','2027-01-08 11:13:03.622936','2027-01-08 11:13:03.734157','run','running','{"runName":"interrupted","datasetId":"0ca54af3-23c3-4fb0-a653-081423a1b4df","webhookId":"986335b9-c311-482b-aeb0-919ddcbfbf14","evaluatorIds":["bf1c86c2-2057-43d7-ae3a-30ba09946f5d","2f47e0af-1932-4086-866c-e2c63bebb0af","0e29ebda-25cb-41ba-9242-74579d4f682c","evalhub-exact-match-v1"],"outputComparerIds":["ef181b32-6a0e-4fa5-b67a-10d30194f901"],"evalConnectionId":"19be4eeb-ad63-4eba-b844-d98dad192474"}','["0","1","2","3","4"]','',2,0,0,NULL,1,6);
INSERT INTO "experiments_job" VALUES(8,'6a745eae-6215-40c6-88d7-a3b2e647d054','key first admin key (eh_87ce2701)','2027-01-08 11:13:04.382758','2027-01-08 11:13:04.396242','run','pending','{"runName":"queued-model","datasetId":"1336bce3-7080-46a6-9dfb-d5577d0d1961","llmConnectionId":"19be4eeb-ad63-4eba-b844-d98dad192474","promptTemplate":"Answer: {{input}}","evaluatorIds":["bf1c86c2-2057-43d7-ae3a-30ba09946f5d","2f47e0af-1932-4086-866c-e2c63bebb0af","0e29ebda-25cb-41ba-9242-74579d4f682c","evalhub-exact-match-v1"],"outputComparerIds":["ef181b32-6a0e-4fa5-b67a-10d30194f901"],"evalConnectionId":"19be4eeb-ad63-4eba-b844-d98dad192474"}','["0","1","2","3","4"]','',2,0,0,NULL,1,7);
INSERT INTO "experiments_job" VALUES(9,'6a8564f3-71a0-4ff3-a093-876185f06e49','key first admin key (eh_87ce2701)','2027-01-08 11:13:04.617870','2027-01-08 11:13:04.679890','run','cancelled','{"runName":"cancelled","datasetId":"1336bce3-7080-46a6-9dfb-d5577d0d1961","webhookId":"986335b9-c311-482b-aeb0-919ddcbfbf14","evaluatorIds":["bf1c86c2-2057-43d7-ae3a-30ba09946f5d","2f47e0af-1932-4086-866c-e2c63bebb0af","0e29ebda-25cb-41ba-9242-74579d4f682c","evalhub-exact-match-v1"],"outputComparerIds":["ef181b32-6a0e-4fa5-b67a-10d30194f901"],"evalConnectionId":"19be4eeb-ad63-4eba-b844-d98dad192474"}','["0","1","2","3","4"]','',2,0,0,NULL,1,8);
INSERT INTO "experiments_job" VALUES(10,'b472de78-0dab-4f93-a0bf-cb1c478f1201','key first admin key (eh_87ce2701)','2027-01-08 11:13:09.035762','2027-01-08 11:13:09.187995','rescore','pending','{"evaluatorIds":["bf1c86c2-2057-43d7-ae3a-30ba09946f5d","2f47e0af-1932-4086-866c-e2c63bebb0af","0e29ebda-25cb-41ba-9242-74579d4f682c","evalhub-exact-match-v1"],"outputComparerIds":["ef181b32-6a0e-4fa5-b67a-10d30194f901"],"evalConnectionId":"19be4eeb-ad63-4eba-b844-d98dad192474"}','["0","1","2","3","4"]','',1,0,0,9,1,9);
CREATE TABLE "experiments_run" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "uid" varchar(100) NOT NULL, "created_by" varchar(200) NOT NULL, "created_at" datetime NOT NULL, "updated_at" datetime NOT NULL, "number" integer unsigned NOT NULL CHECK ("number" >= 0), "name" varchar(200) NOT NULL, "description" text NOT NULL, "metadata" text NULL, "source" varchar(10) NOT NULL, "dataset_version" datetime NOT NULL, "repetitions" smallint unsigned NOT NULL CHECK ("repetitions" >= 0), "planned_rows" integer unsigned NOT NULL CHECK ("planned_rows" >= 0), "target" text NULL, "scorers" text NOT NULL, "revision" bigint NOT NULL, "deleted_at" datetime NULL, "dataset_id" bigint NOT NULL REFERENCES "experiments_dataset" ("id") DEFERRABLE INITIALLY DEFERRED, "instance_id" bigint NOT NULL REFERENCES "accounts_instance" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "run_unique_uid" UNIQUE ("instance_id", "uid"), CONSTRAINT "run_unique_number" UNIQUE ("dataset_id", "number"));
INSERT INTO "experiments_run" VALUES(1,'f7a5e6b2-2812-4e2d-b183-fd997d413262','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.711172','2027-01-08 11:12:55.669041',1,'agent','',NULL,'oodle','2027-01-08 11:11:25.570249',1,2,'{"type":"webhook","id":"986335b9-c311-482b-aeb0-919ddcbfbf14","name":"agent","destination":"webhook:1","webhook":{"id":1,"name":"agent","url":"http://endpoint.invalid/agent","timeout_seconds":60,"request_template":"","output_path":"answer","output_regex":"","stream_mode":"join"}}','[{"key":"0","spec":{"instance_id":1,"template_uid":"bf1c86c2-2057-43d7-ae3a-30ba09946f5d","type":"webhook","name":"webhook","version":1,"higher_is_better":true,"settings":{"webhook":{"id":2,"name":"scorer","url":"http://endpoint.invalid/scorer","timeout_seconds":60,"request_template":"","output_path":"","output_regex":"","stream_mode":"join"},"request_template":""}}},{"key":"1","spec":{"instance_id":1,"template_uid":"2f47e0af-1932-4086-866c-e2c63bebb0af","type":"llm","name":"llm","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Is {{output}} polite?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}},{"key":"2","spec":{"instance_id":1,"template_uid":"0e29ebda-25cb-41ba-9242-74579d4f682c","type":"code","name":"code","version":1,"higher_is_better":true,"settings":{"source":"\ndef evaluate(ctx):\n    return EvaluationResult(scores=[Score(\"length\", len(ctx.observation.output_text))])\n","params":{}}}},{"key":"3","spec":{"instance_id":1,"template_uid":"evalhub-exact-match-v1","type":"builtin","name":"exact-match","version":1,"higher_is_better":true,"settings":{}}},{"key":"4","spec":{"instance_id":1,"template_uid":"ef181b32-6a0e-4fa5-b67a-10d30194f901","type":"output_comparer","name":"output_comparer","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Does {{output}} mean {{expected_output}}?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}}]',6,NULL,2,1);
INSERT INTO "experiments_run" VALUES(2,'c7c626a8-9090-4436-a65b-a35568d6814d','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.868824','2027-01-08 11:12:55.689290',2,'model','',NULL,'oodle','2027-01-08 11:11:25.570249',1,2,'{"type":"model","id":"19be4eeb-ad63-4eba-b844-d98dad192474","name":"gpt-4o-mini","destination":"connection:1","model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Answer: {{input}}"}','[{"key":"0","spec":{"instance_id":1,"template_uid":"bf1c86c2-2057-43d7-ae3a-30ba09946f5d","type":"webhook","name":"webhook","version":1,"higher_is_better":true,"settings":{"webhook":{"id":2,"name":"scorer","url":"http://endpoint.invalid/scorer","timeout_seconds":60,"request_template":"","output_path":"","output_regex":"","stream_mode":"join"},"request_template":""}}},{"key":"1","spec":{"instance_id":1,"template_uid":"2f47e0af-1932-4086-866c-e2c63bebb0af","type":"llm","name":"llm","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Is {{output}} polite?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}},{"key":"2","spec":{"instance_id":1,"template_uid":"0e29ebda-25cb-41ba-9242-74579d4f682c","type":"code","name":"code","version":1,"higher_is_better":true,"settings":{"source":"\ndef evaluate(ctx):\n    return EvaluationResult(scores=[Score(\"length\", len(ctx.observation.output_text))])\n","params":{}}}},{"key":"3","spec":{"instance_id":1,"template_uid":"evalhub-exact-match-v1","type":"builtin","name":"exact-match","version":1,"higher_is_better":true,"settings":{}}},{"key":"4","spec":{"instance_id":1,"template_uid":"ef181b32-6a0e-4fa5-b67a-10d30194f901","type":"output_comparer","name":"output_comparer","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Does {{output}} mean {{expected_output}}?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}}]',6,NULL,2,1);
INSERT INTO "experiments_run" VALUES(3,'db3b4b19-3f53-4983-8081-e4d46b0ad73f','key first admin key (eh_87ce2701)','2027-01-08 11:11:26.032768','2027-01-08 11:12:55.669134',1,'failed-agent','',NULL,'oodle','2027-01-08 11:11:25.651944',1,2,'{"type":"webhook","id":"986335b9-c311-482b-aeb0-919ddcbfbf14","name":"agent","destination":"webhook:1","webhook":{"id":1,"name":"agent","url":"http://endpoint.invalid/agent","timeout_seconds":60,"request_template":"","output_path":"answer","output_regex":"","stream_mode":"join"}}','[{"key":"0","spec":{"instance_id":1,"template_uid":"bf1c86c2-2057-43d7-ae3a-30ba09946f5d","type":"webhook","name":"webhook","version":1,"higher_is_better":true,"settings":{"webhook":{"id":2,"name":"scorer","url":"http://endpoint.invalid/scorer","timeout_seconds":60,"request_template":"","output_path":"","output_regex":"","stream_mode":"join"},"request_template":""}}},{"key":"1","spec":{"instance_id":1,"template_uid":"2f47e0af-1932-4086-866c-e2c63bebb0af","type":"llm","name":"llm","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Is {{output}} polite?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}},{"key":"2","spec":{"instance_id":1,"template_uid":"0e29ebda-25cb-41ba-9242-74579d4f682c","type":"code","name":"code","version":1,"higher_is_better":true,"settings":{"source":"\ndef evaluate(ctx):\n    return EvaluationResult(scores=[Score(\"length\", len(ctx.observation.output_text))])\n","params":{}}}},{"key":"3","spec":{"instance_id":1,"template_uid":"evalhub-exact-match-v1","type":"builtin","name":"exact-match","version":1,"higher_is_better":true,"settings":{}}},{"key":"4","spec":{"instance_id":1,"template_uid":"ef181b32-6a0e-4fa5-b67a-10d30194f901","type":"output_comparer","name":"output_comparer","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Does {{output}} mean {{expected_output}}?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}}]',5,NULL,3,1);
INSERT INTO "experiments_run" VALUES(4,'c6e96285-3f33-4363-b59b-e5b03c3a63c3','key first admin key (eh_87ce2701)','2027-01-08 11:11:26.171178','2027-01-08 11:12:55.669236',2,'failed-model','',NULL,'oodle','2027-01-08 11:11:25.651944',1,2,'{"type":"model","id":"19be4eeb-ad63-4eba-b844-d98dad192474","name":"gpt-4o-mini","destination":"connection:1","model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Answer: {{input}}"}','[{"key":"0","spec":{"instance_id":1,"template_uid":"bf1c86c2-2057-43d7-ae3a-30ba09946f5d","type":"webhook","name":"webhook","version":1,"higher_is_better":true,"settings":{"webhook":{"id":2,"name":"scorer","url":"http://endpoint.invalid/scorer","timeout_seconds":60,"request_template":"","output_path":"","output_regex":"","stream_mode":"join"},"request_template":""}}},{"key":"1","spec":{"instance_id":1,"template_uid":"2f47e0af-1932-4086-866c-e2c63bebb0af","type":"llm","name":"llm","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Is {{output}} polite?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}},{"key":"2","spec":{"instance_id":1,"template_uid":"0e29ebda-25cb-41ba-9242-74579d4f682c","type":"code","name":"code","version":1,"higher_is_better":true,"settings":{"source":"\ndef evaluate(ctx):\n    return EvaluationResult(scores=[Score(\"length\", len(ctx.observation.output_text))])\n","params":{}}}},{"key":"3","spec":{"instance_id":1,"template_uid":"evalhub-exact-match-v1","type":"builtin","name":"exact-match","version":1,"higher_is_better":true,"settings":{}}},{"key":"4","spec":{"instance_id":1,"template_uid":"ef181b32-6a0e-4fa5-b67a-10d30194f901","type":"output_comparer","name":"output_comparer","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Does {{output}} mean {{expected_output}}?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}}]',5,NULL,3,1);
INSERT INTO "experiments_run" VALUES(5,'b7d6419b-f439-44a4-bcc4-c89a73bb4dc7','key first admin key (eh_87ce2701)','2027-01-08 11:12:56.053583','2027-01-08 11:13:02.730213',1,'traced','',NULL,'oodle','2027-01-08 11:12:56.002869',1,1,'{"type":"webhook","id":"986335b9-c311-482b-aeb0-919ddcbfbf14","name":"agent","destination":"webhook:1","webhook":{"id":1,"name":"agent","url":"http://endpoint.invalid/agent","timeout_seconds":60,"request_template":"","output_path":"answer","output_regex":"","stream_mode":"join"}}','[{"key":"0","spec":{"instance_id":1,"template_uid":"evalhub-no-tool-errors-v1","type":"builtin","name":"no-tool-errors","version":1,"higher_is_better":true,"settings":{}}}]',5,NULL,4,1);
INSERT INTO "experiments_run" VALUES(6,'28091c06-35b0-45d8-9b9c-1d3b1d0577d0','key first admin key (eh_87ce2701)','2027-01-08 11:13:03.588240','2027-01-08 11:13:03.648285',1,'interrupted','',NULL,'oodle','2027-01-08 11:13:03.435067',1,2,'{"type":"webhook","id":"986335b9-c311-482b-aeb0-919ddcbfbf14","name":"agent","destination":"webhook:1","webhook":{"id":1,"name":"agent","url":"http://endpoint.invalid/agent","timeout_seconds":60,"request_template":"","output_path":"answer","output_regex":"","stream_mode":"join"}}','[{"key":"0","spec":{"instance_id":1,"template_uid":"bf1c86c2-2057-43d7-ae3a-30ba09946f5d","type":"webhook","name":"webhook","version":1,"higher_is_better":true,"settings":{"webhook":{"id":2,"name":"scorer","url":"http://endpoint.invalid/scorer","timeout_seconds":60,"request_template":"","output_path":"","output_regex":"","stream_mode":"join"},"request_template":""}}},{"key":"1","spec":{"instance_id":1,"template_uid":"2f47e0af-1932-4086-866c-e2c63bebb0af","type":"llm","name":"llm","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Is {{output}} polite?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}},{"key":"2","spec":{"instance_id":1,"template_uid":"0e29ebda-25cb-41ba-9242-74579d4f682c","type":"code","name":"code","version":1,"higher_is_better":true,"settings":{"source":"\ndef evaluate(ctx):\n    return EvaluationResult(scores=[Score(\"length\", len(ctx.observation.output_text))])\n","params":{}}}},{"key":"3","spec":{"instance_id":1,"template_uid":"evalhub-exact-match-v1","type":"builtin","name":"exact-match","version":1,"higher_is_better":true,"settings":{}}},{"key":"4","spec":{"instance_id":1,"template_uid":"ef181b32-6a0e-4fa5-b67a-10d30194f901","type":"output_comparer","name":"output_comparer","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Does {{output}} mean {{expected_output}}?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}}]',1,NULL,5,1);
INSERT INTO "experiments_run" VALUES(7,'c5dcf042-9afc-48d9-b2f4-bfbce96b65b0','key first admin key (eh_87ce2701)','2027-01-08 11:13:04.340965','2027-01-08 11:13:04.396306',3,'queued-model','',NULL,'oodle','2027-01-08 11:13:03.153547',1,2,'{"type":"model","id":"19be4eeb-ad63-4eba-b844-d98dad192474","name":"gpt-4o-mini","destination":"connection:1","model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Answer: {{input}}"}','[{"key":"0","spec":{"instance_id":1,"template_uid":"bf1c86c2-2057-43d7-ae3a-30ba09946f5d","type":"webhook","name":"webhook","version":1,"higher_is_better":true,"settings":{"webhook":{"id":2,"name":"scorer","url":"http://endpoint.invalid/scorer","timeout_seconds":60,"request_template":"","output_path":"","output_regex":"","stream_mode":"join"},"request_template":""}}},{"key":"1","spec":{"instance_id":1,"template_uid":"2f47e0af-1932-4086-866c-e2c63bebb0af","type":"llm","name":"llm","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Is {{output}} polite?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}},{"key":"2","spec":{"instance_id":1,"template_uid":"0e29ebda-25cb-41ba-9242-74579d4f682c","type":"code","name":"code","version":1,"higher_is_better":true,"settings":{"source":"\ndef evaluate(ctx):\n    return EvaluationResult(scores=[Score(\"length\", len(ctx.observation.output_text))])\n","params":{}}}},{"key":"3","spec":{"instance_id":1,"template_uid":"evalhub-exact-match-v1","type":"builtin","name":"exact-match","version":1,"higher_is_better":true,"settings":{}}},{"key":"4","spec":{"instance_id":1,"template_uid":"ef181b32-6a0e-4fa5-b67a-10d30194f901","type":"output_comparer","name":"output_comparer","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Does {{output}} mean {{expected_output}}?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}}]',1,NULL,2,1);
INSERT INTO "experiments_run" VALUES(8,'7e0855a3-7190-4a74-99d2-02c2c64de347','key first admin key (eh_87ce2701)','2027-01-08 11:13:04.561579','2027-01-08 11:13:04.698702',4,'cancelled','',NULL,'oodle','2027-01-08 11:13:03.153547',1,2,'{"type":"webhook","id":"986335b9-c311-482b-aeb0-919ddcbfbf14","name":"agent","destination":"webhook:1","webhook":{"id":1,"name":"agent","url":"http://endpoint.invalid/agent","timeout_seconds":60,"request_template":"","output_path":"answer","output_regex":"","stream_mode":"join"}}','[{"key":"0","spec":{"instance_id":1,"template_uid":"bf1c86c2-2057-43d7-ae3a-30ba09946f5d","type":"webhook","name":"webhook","version":1,"higher_is_better":true,"settings":{"webhook":{"id":2,"name":"scorer","url":"http://endpoint.invalid/scorer","timeout_seconds":60,"request_template":"","output_path":"","output_regex":"","stream_mode":"join"},"request_template":""}}},{"key":"1","spec":{"instance_id":1,"template_uid":"2f47e0af-1932-4086-866c-e2c63bebb0af","type":"llm","name":"llm","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Is {{output}} polite?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}},{"key":"2","spec":{"instance_id":1,"template_uid":"0e29ebda-25cb-41ba-9242-74579d4f682c","type":"code","name":"code","version":1,"higher_is_better":true,"settings":{"source":"\ndef evaluate(ctx):\n    return EvaluationResult(scores=[Score(\"length\", len(ctx.observation.output_text))])\n","params":{}}}},{"key":"3","spec":{"instance_id":1,"template_uid":"evalhub-exact-match-v1","type":"builtin","name":"exact-match","version":1,"higher_is_better":true,"settings":{}}},{"key":"4","spec":{"instance_id":1,"template_uid":"ef181b32-6a0e-4fa5-b67a-10d30194f901","type":"output_comparer","name":"output_comparer","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Does {{output}} mean {{expected_output}}?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}}]',3,NULL,2,1);
INSERT INTO "experiments_run" VALUES(9,'9fc5c28e-c86a-486e-b55e-a0db5ff4c088','key first admin key (eh_87ce2701)','2027-01-08 11:13:04.996877','2027-01-08 11:13:09.202094',1,'reported','',NULL,'api','2027-01-08 11:13:04.879275',20,0,NULL,'[{"key":"0","spec":{"instance_id":1,"template_uid":"bf1c86c2-2057-43d7-ae3a-30ba09946f5d","type":"webhook","name":"webhook","version":1,"higher_is_better":true,"settings":{"webhook":{"id":2,"name":"scorer","url":"http://endpoint.invalid/scorer","timeout_seconds":60,"request_template":"","output_path":"","output_regex":"","stream_mode":"join"},"request_template":""}}},{"key":"1","spec":{"instance_id":1,"template_uid":"2f47e0af-1932-4086-866c-e2c63bebb0af","type":"llm","name":"llm","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Is {{output}} polite?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}},{"key":"2","spec":{"instance_id":1,"template_uid":"0e29ebda-25cb-41ba-9242-74579d4f682c","type":"code","name":"code","version":1,"higher_is_better":true,"settings":{"source":"\ndef evaluate(ctx):\n    return EvaluationResult(scores=[Score(\"length\", len(ctx.observation.output_text))])\n","params":{}}}},{"key":"3","spec":{"instance_id":1,"template_uid":"evalhub-exact-match-v1","type":"builtin","name":"exact-match","version":1,"higher_is_better":true,"settings":{}}},{"key":"4","spec":{"instance_id":1,"template_uid":"ef181b32-6a0e-4fa5-b67a-10d30194f901","type":"output_comparer","name":"output_comparer","version":1,"higher_is_better":true,"settings":{"model":{"connection_id":1,"connection_name":"model","provider":"openai","url":"http://endpoint.invalid/model","timeout_seconds":120,"model":"gpt-4o-mini","params":{"model":"gpt-4o-mini"}},"prompt":"Does {{output}} mean {{expected_output}}?","variable_mapping":null,"score_type":"","output_schema":null,"managed":false}}}]',32,NULL,6,1);
CREATE TABLE "experiments_runitem" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "position" bigint NOT NULL, "repetition" smallint NOT NULL, "status" varchar(10) DEFAULT 'pending' NOT NULL, "created_at" datetime NOT NULL, "answered_at" real NULL, "trace_id" varchar(100) DEFAULT '' NOT NULL, "parent_span_id" varchar(16) DEFAULT '' NOT NULL, "observation_id" varchar(100) DEFAULT '' NOT NULL, "trace_state" varchar(10) DEFAULT '' NOT NULL, "duration_ms" bigint NULL, "input_tokens" bigint NULL, "output_tokens" bigint NULL, "cost_usd" real NULL, "error" text DEFAULT '' NOT NULL, "output" text NULL, "item_id" bigint NOT NULL, "run_id" bigint NOT NULL, CONSTRAINT "runitem_once" UNIQUE ("run_id", "position", "repetition"));
INSERT INTO "experiments_runitem" VALUES(1,0,1,'completed','2027-01-08 11:11:25.741355',1799406698.3706257,'352e44ec7cf326d45a84953184a17638','305b044469943c55','','',32,NULL,NULL,NULL,'','"Paris"',1,1);
INSERT INTO "experiments_runitem" VALUES(2,1,1,'completed','2027-01-08 11:11:25.741355',1799406698.371434,'35291f34ab6ee25567fa9f3637a1cbeb','645f8e81dbd3369d','','',15,NULL,NULL,NULL,'','"Paris"',2,1);
INSERT INTO "experiments_runitem" VALUES(3,0,1,'completed','2027-01-08 11:11:25.924612',1799406700.8491089,'352478314b682651d4a4b6f46803d533','','','',17,100,20,2.7e-05,'','"Paris"',1,2);
INSERT INTO "experiments_runitem" VALUES(4,1,1,'completed','2027-01-08 11:11:25.924612',1799406700.8359082,'3525cc979a9c91cdadf50959dbc3b5e1','','','',32,100,20,2.7e-05,'','"Paris"',2,2);
INSERT INTO "experiments_runitem" VALUES(5,0,1,'completed','2027-01-08 11:11:26.060417',1799406698.3712437,'3522dfabcda2e921f0f43eeadba59294','2752bf5d11b42a46','','',14,NULL,NULL,NULL,'','"Paris"',3,3);
INSERT INTO "experiments_runitem" VALUES(6,1,1,'failed','2027-01-08 11:11:26.060417',1799406698.3709891,'352cfef77fa89425c8c5b308bc83eefe','3c9c58c7168ede08','','',11,NULL,NULL,NULL,'The endpoint answered HTTP 400. The reply began: Rejected.',NULL,4,3);
INSERT INTO "experiments_runitem" VALUES(7,0,1,'completed','2027-01-08 11:11:26.210769',1799406700.8584549,'352847be1ed3ed133c612f84951197a3','','','',27,100,20,2.7e-05,'','"Paris"',3,4);
INSERT INTO "experiments_runitem" VALUES(8,1,1,'failed','2027-01-08 11:11:26.210769',1799406698.3606186,'3529602265946960f24f7bf6c0186b4c','','','',31,NULL,NULL,NULL,'The provider answered HTTP 400. The reply began: Rejected.',NULL,4,4);
INSERT INTO "experiments_runitem" VALUES(9,0,1,'completed','2027-01-08 11:12:56.098195',1799406776.2246523,'5c14da60227c3f29a9d0f7c25c376a5e','fd2ce976a7cd5a33','','complete',8,NULL,NULL,NULL,'','"Paris"',5,5);
INSERT INTO "experiments_runitem" VALUES(10,0,1,'pending','2027-01-08 11:13:03.647494',NULL,'','','','',NULL,NULL,NULL,NULL,'',NULL,7,6);
INSERT INTO "experiments_runitem" VALUES(11,1,1,'pending','2027-01-08 11:13:03.647494',NULL,'','','','',NULL,NULL,NULL,NULL,'',NULL,8,6);
INSERT INTO "experiments_runitem" VALUES(12,0,1,'pending','2027-01-08 11:13:04.395473',NULL,'','','','',NULL,NULL,NULL,NULL,'',NULL,6,7);
INSERT INTO "experiments_runitem" VALUES(13,1,1,'pending','2027-01-08 11:13:04.395473',NULL,'','','','',NULL,NULL,NULL,NULL,'',NULL,2,7);
INSERT INTO "experiments_runitem" VALUES(14,0,1,'cancelled','2027-01-08 11:13:04.620543',NULL,'','','','',NULL,NULL,NULL,NULL,'',NULL,6,8);
INSERT INTO "experiments_runitem" VALUES(15,1,1,'cancelled','2027-01-08 11:13:04.620543',NULL,'','','','',NULL,NULL,NULL,NULL,'',NULL,2,8);
INSERT INTO "experiments_runitem" VALUES(16,0,1,'failed','2027-01-08 11:13:05.015605',1799406785.0154927,'00000000000000000000000000000001','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(17,0,2,'failed','2027-01-08 11:13:05.127869',1799406785.1278198,'00000000000000000000000000000002','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(18,0,3,'failed','2027-01-08 11:13:05.216033',1799406785.2159936,'00000000000000000000000000000003','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(19,0,4,'failed','2027-01-08 11:13:05.359127',1799406785.3590801,'00000000000000000000000000000004','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(20,0,5,'failed','2027-01-08 11:13:05.429572',1799406785.4295206,'00000000000000000000000000000005','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(21,0,6,'failed','2027-01-08 11:13:05.531852',1799406785.531812,'00000000000000000000000000000006','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(22,0,7,'failed','2027-01-08 11:13:05.628630',1799406785.6285863,'00000000000000000000000000000007','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(23,0,8,'failed','2027-01-08 11:13:05.757644',1799406785.7575975,'00000000000000000000000000000008','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(24,0,9,'failed','2027-01-08 11:13:05.932405',1799406785.9323261,'00000000000000000000000000000009','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(25,0,10,'failed','2027-01-08 11:13:06.074154',1799406786.0740655,'0000000000000000000000000000000a','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(26,0,11,'failed','2027-01-08 11:13:06.189029',1799406786.1889823,'0000000000000000000000000000000b','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(27,0,12,'failed','2027-01-08 11:13:06.289054',1799406786.289,'0000000000000000000000000000000c','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(28,0,13,'failed','2027-01-08 11:13:06.422980',1799406786.4229176,'0000000000000000000000000000000d','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(29,0,14,'failed','2027-01-08 11:13:06.550758',1799406786.550683,'0000000000000000000000000000000e','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(30,0,15,'failed','2027-01-08 11:13:06.664386',1799406786.6643083,'0000000000000000000000000000000f','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(31,0,16,'failed','2027-01-08 11:13:06.758383',1799406786.7583067,'00000000000000000000000000000010','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(32,0,17,'failed','2027-01-08 11:13:06.856829',1799406786.8567784,'00000000000000000000000000000011','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(33,0,18,'failed','2027-01-08 11:13:06.949988',1799406786.9499226,'00000000000000000000000000000012','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(34,0,19,'failed','2027-01-08 11:13:07.025157',1799406787.0250583,'00000000000000000000000000000013','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,9,9);
INSERT INTO "experiments_runitem" VALUES(35,1,1,'failed','2027-01-08 11:13:07.113391',1799406787.1133282,'00000000000000000000000000000014','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,10,9);
INSERT INTO "experiments_runitem" VALUES(36,2,1,'failed','2027-01-08 11:13:07.218240',1799406787.2181363,'00000000000000000000000000000015','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,11,9);
INSERT INTO "experiments_runitem" VALUES(37,3,1,'failed','2027-01-08 11:13:07.307734',1799406787.3076756,'00000000000000000000000000000016','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,12,9);
INSERT INTO "experiments_runitem" VALUES(38,4,1,'failed','2027-01-08 11:13:07.415940',1799406787.4158788,'00000000000000000000000000000017','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,13,9);
INSERT INTO "experiments_runitem" VALUES(39,5,1,'failed','2027-01-08 11:13:07.528901',1799406787.5288315,'00000000000000000000000000000018','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,14,9);
INSERT INTO "experiments_runitem" VALUES(40,6,1,'failed','2027-01-08 11:13:07.660132',1799406787.6600735,'00000000000000000000000000000019','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,15,9);
INSERT INTO "experiments_runitem" VALUES(41,7,1,'failed','2027-01-08 11:13:07.740241',1799406787.7401891,'0000000000000000000000000000001a','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,16,9);
INSERT INTO "experiments_runitem" VALUES(42,8,1,'failed','2027-01-08 11:13:07.855211',1799406787.8551352,'0000000000000000000000000000001b','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,17,9);
INSERT INTO "experiments_runitem" VALUES(43,9,1,'failed','2027-01-08 11:13:07.947417',1799406787.9473281,'0000000000000000000000000000001c','','','',NULL,NULL,NULL,NULL,'Crashed.',NULL,18,9);
INSERT INTO "experiments_runitem" VALUES(44,0,20,'completed','2027-01-08 11:13:08.118992',1799406788.1188784,'0000000000000000000000000000001d','','','',NULL,NULL,NULL,NULL,'','"Paris"',9,9);
INSERT INTO "experiments_runitem" VALUES(45,10,1,'completed','2027-01-08 11:13:08.599994',1799406788.599915,'0000000000000000000000000000001e','','','',NULL,NULL,NULL,NULL,'','"Paris"',19,9);
CREATE TABLE "experiments_storedsummary" ("run_id" bigint NOT NULL PRIMARY KEY REFERENCES "experiments_run" ("id") DEFERRABLE INITIALLY DEFERRED, "revision" bigint NOT NULL, "computed_at" real NOT NULL, "figures" text NULL);
INSERT INTO "experiments_storedsummary" VALUES(1,6,1799406823.4525485,'{"rows":{"total":2,"pending":0,"completed":2,"failed":0,"cancelled":0,"with_errors":0},"traces":{"complete":0,"partial":0,"missing":0},"scores":[{"name":"webhook","score_name":"webhook","evaluator_name":"webhook","data_type":"NUMERIC","higher_is_better":true,"count":2,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":0.5,"values":{},"bins":[{"start":0.0,"count":0,"least":null,"greatest":null},{"start":0.1,"count":0,"least":null,"greatest":null},{"start":0.2,"count":0,"least":null,"greatest":null},{"start":0.3,"count":0,"least":null,"greatest":null},{"start":0.4,"count":0,"least":null,"greatest":null},{"start":0.5,"count":2,"least":0.5,"greatest":0.5},{"start":0.6,"count":0,"least":null,"greatest":null},{"start":0.7,"count":0,"least":null,"greatest":null},{"start":0.8,"count":0,"least":null,"greatest":null},{"start":0.9,"count":0,"least":null,"greatest":null},{"start":1.0,"count":0,"least":null,"greatest":null}],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"llm","score_name":"llm","evaluator_name":"llm","data_type":"NUMERIC","higher_is_better":true,"count":2,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":1.0,"values":{},"bins":[{"start":0.0,"count":0,"least":null,"greatest":null},{"start":0.1,"count":0,"least":null,"greatest":null},{"start":0.2,"count":0,"least":null,"greatest":null},{"start":0.3,"count":0,"least":null,"greatest":null},{"start":0.4,"count":0,"least":null,"greatest":null},{"start":0.5,"count":0,"least":null,"greatest":null},{"start":0.6,"count":0,"least":null,"greatest":null},{"start":0.7,"count":0,"least":null,"greatest":null},{"start":0.8,"count":0,"least":null,"greatest":null},{"start":0.9,"count":0,"least":null,"greatest":null},{"start":1.0,"count":2,"least":1.0,"greatest":1.0}],"input_tokens":200,"output_tokens":40,"cost_usd":0.000054},{"name":"length","score_name":"length","evaluator_name":"code","data_type":"NUMERIC","higher_is_better":true,"count":2,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":5.0,"values":{},"bins":[{"start":5.0,"count":2,"least":5.0,"greatest":5.0}],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"exact-match","score_name":"exact-match","evaluator_name":"exact-match","data_type":"BOOLEAN","higher_is_better":true,"count":2,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":1.0,"values":{"true":2,"false":0},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"output_comparer","score_name":"output_comparer","evaluator_name":"output_comparer","data_type":"NUMERIC","higher_is_better":true,"count":2,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":1.0,"values":{},"bins":[{"start":0.0,"count":0,"least":null,"greatest":null},{"start":0.1,"count":0,"least":null,"greatest":null},{"start":0.2,"count":0,"least":null,"greatest":null},{"start":0.3,"count":0,"least":null,"greatest":null},{"start":0.4,"count":0,"least":null,"greatest":null},{"start":0.5,"count":0,"least":null,"greatest":null},{"start":0.6,"count":0,"least":null,"greatest":null},{"start":0.7,"count":0,"least":null,"greatest":null},{"start":0.8,"count":0,"least":null,"greatest":null},{"start":0.9,"count":0,"least":null,"greatest":null},{"start":1.0,"count":2,"least":1.0,"greatest":1.0}],"input_tokens":200,"output_tokens":40,"cost_usd":0.000054}],"metrics":[{"name":"latencyMs","unit":"ms","count":2,"total":47.0,"average":23.5},{"name":"durationMs","unit":"ms","count":2,"total":47.0,"average":23.5}]}');
INSERT INTO "experiments_storedsummary" VALUES(2,6,1799406823.4525948,'{"rows":{"total":2,"pending":0,"completed":2,"failed":0,"cancelled":0,"with_errors":0},"traces":{"complete":0,"partial":0,"missing":0},"scores":[{"name":"webhook","score_name":"webhook","evaluator_name":"webhook","data_type":"NUMERIC","higher_is_better":true,"count":2,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":0.5,"values":{},"bins":[{"start":0.0,"count":0,"least":null,"greatest":null},{"start":0.1,"count":0,"least":null,"greatest":null},{"start":0.2,"count":0,"least":null,"greatest":null},{"start":0.3,"count":0,"least":null,"greatest":null},{"start":0.4,"count":0,"least":null,"greatest":null},{"start":0.5,"count":2,"least":0.5,"greatest":0.5},{"start":0.6,"count":0,"least":null,"greatest":null},{"start":0.7,"count":0,"least":null,"greatest":null},{"start":0.8,"count":0,"least":null,"greatest":null},{"start":0.9,"count":0,"least":null,"greatest":null},{"start":1.0,"count":0,"least":null,"greatest":null}],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"llm","score_name":"llm","evaluator_name":"llm","data_type":"NUMERIC","higher_is_better":true,"count":2,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":1.0,"values":{},"bins":[{"start":0.0,"count":0,"least":null,"greatest":null},{"start":0.1,"count":0,"least":null,"greatest":null},{"start":0.2,"count":0,"least":null,"greatest":null},{"start":0.3,"count":0,"least":null,"greatest":null},{"start":0.4,"count":0,"least":null,"greatest":null},{"start":0.5,"count":0,"least":null,"greatest":null},{"start":0.6,"count":0,"least":null,"greatest":null},{"start":0.7,"count":0,"least":null,"greatest":null},{"start":0.8,"count":0,"least":null,"greatest":null},{"start":0.9,"count":0,"least":null,"greatest":null},{"start":1.0,"count":2,"least":1.0,"greatest":1.0}],"input_tokens":200,"output_tokens":40,"cost_usd":0.000054},{"name":"length","score_name":"length","evaluator_name":"code","data_type":"NUMERIC","higher_is_better":true,"count":2,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":5.0,"values":{},"bins":[{"start":5.0,"count":2,"least":5.0,"greatest":5.0}],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"exact-match","score_name":"exact-match","evaluator_name":"exact-match","data_type":"BOOLEAN","higher_is_better":true,"count":2,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":1.0,"values":{"true":2,"false":0},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"output_comparer","score_name":"output_comparer","evaluator_name":"output_comparer","data_type":"NUMERIC","higher_is_better":true,"count":2,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":1.0,"values":{},"bins":[{"start":0.0,"count":0,"least":null,"greatest":null},{"start":0.1,"count":0,"least":null,"greatest":null},{"start":0.2,"count":0,"least":null,"greatest":null},{"start":0.3,"count":0,"least":null,"greatest":null},{"start":0.4,"count":0,"least":null,"greatest":null},{"start":0.5,"count":0,"least":null,"greatest":null},{"start":0.6,"count":0,"least":null,"greatest":null},{"start":0.7,"count":0,"least":null,"greatest":null},{"start":0.8,"count":0,"least":null,"greatest":null},{"start":0.9,"count":0,"least":null,"greatest":null},{"start":1.0,"count":2,"least":1.0,"greatest":1.0}],"input_tokens":200,"output_tokens":40,"cost_usd":0.000054}],"metrics":[{"name":"latencyMs","unit":"ms","count":2,"total":49.0,"average":24.5},{"name":"durationMs","unit":"ms","count":2,"total":49.0,"average":24.5},{"name":"inputTokens","unit":"tokens","count":2,"total":200.0,"average":100.0},{"name":"outputTokens","unit":"tokens","count":2,"total":40.0,"average":20.0},{"name":"totalTokens","unit":"tokens","count":2,"total":240.0,"average":120.0},{"name":"costUsd","unit":"USD","count":2,"total":0.000054,"average":0.000027}]}');
INSERT INTO "experiments_storedsummary" VALUES(3,5,1799406823.4526196,'{"rows":{"total":2,"pending":0,"completed":1,"failed":1,"cancelled":0,"with_errors":1},"traces":{"complete":0,"partial":0,"missing":0},"scores":[{"name":"webhook","score_name":"webhook","evaluator_name":"webhook","data_type":"NUMERIC","higher_is_better":true,"count":1,"failed":0,"skipped":0,"cancelled":0,"no_output":1,"average":0.5,"values":{},"bins":[{"start":0.0,"count":0,"least":null,"greatest":null},{"start":0.1,"count":0,"least":null,"greatest":null},{"start":0.2,"count":0,"least":null,"greatest":null},{"start":0.3,"count":0,"least":null,"greatest":null},{"start":0.4,"count":0,"least":null,"greatest":null},{"start":0.5,"count":1,"least":0.5,"greatest":0.5},{"start":0.6,"count":0,"least":null,"greatest":null},{"start":0.7,"count":0,"least":null,"greatest":null},{"start":0.8,"count":0,"least":null,"greatest":null},{"start":0.9,"count":0,"least":null,"greatest":null},{"start":1.0,"count":0,"least":null,"greatest":null}],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"llm","score_name":"llm","evaluator_name":"llm","data_type":"NUMERIC","higher_is_better":true,"count":1,"failed":0,"skipped":0,"cancelled":0,"no_output":1,"average":1.0,"values":{},"bins":[{"start":0.0,"count":0,"least":null,"greatest":null},{"start":0.1,"count":0,"least":null,"greatest":null},{"start":0.2,"count":0,"least":null,"greatest":null},{"start":0.3,"count":0,"least":null,"greatest":null},{"start":0.4,"count":0,"least":null,"greatest":null},{"start":0.5,"count":0,"least":null,"greatest":null},{"start":0.6,"count":0,"least":null,"greatest":null},{"start":0.7,"count":0,"least":null,"greatest":null},{"start":0.8,"count":0,"least":null,"greatest":null},{"start":0.9,"count":0,"least":null,"greatest":null},{"start":1.0,"count":1,"least":1.0,"greatest":1.0}],"input_tokens":100,"output_tokens":20,"cost_usd":0.000027},{"name":"length","score_name":"length","evaluator_name":"code","data_type":"NUMERIC","higher_is_better":true,"count":1,"failed":0,"skipped":0,"cancelled":0,"no_output":1,"average":5.0,"values":{},"bins":[{"start":5.0,"count":1,"least":5.0,"greatest":5.0}],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"exact-match","score_name":"exact-match","evaluator_name":"exact-match","data_type":"BOOLEAN","higher_is_better":true,"count":1,"failed":0,"skipped":0,"cancelled":0,"no_output":1,"average":1.0,"values":{"true":1,"false":0},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"output_comparer","score_name":"output_comparer","evaluator_name":"output_comparer","data_type":"NUMERIC","higher_is_better":true,"count":1,"failed":0,"skipped":0,"cancelled":0,"no_output":1,"average":1.0,"values":{},"bins":[{"start":0.0,"count":0,"least":null,"greatest":null},{"start":0.1,"count":0,"least":null,"greatest":null},{"start":0.2,"count":0,"least":null,"greatest":null},{"start":0.3,"count":0,"least":null,"greatest":null},{"start":0.4,"count":0,"least":null,"greatest":null},{"start":0.5,"count":0,"least":null,"greatest":null},{"start":0.6,"count":0,"least":null,"greatest":null},{"start":0.7,"count":0,"least":null,"greatest":null},{"start":0.8,"count":0,"least":null,"greatest":null},{"start":0.9,"count":0,"least":null,"greatest":null},{"start":1.0,"count":1,"least":1.0,"greatest":1.0}],"input_tokens":100,"output_tokens":20,"cost_usd":0.000027}],"metrics":[{"name":"latencyMs","unit":"ms","count":1,"total":14.0,"average":14.0},{"name":"durationMs","unit":"ms","count":1,"total":14.0,"average":14.0}]}');
INSERT INTO "experiments_storedsummary" VALUES(4,5,1799406823.4526393,'{"rows":{"total":2,"pending":0,"completed":1,"failed":1,"cancelled":0,"with_errors":1},"traces":{"complete":0,"partial":0,"missing":0},"scores":[{"name":"webhook","score_name":"webhook","evaluator_name":"webhook","data_type":"NUMERIC","higher_is_better":true,"count":1,"failed":0,"skipped":0,"cancelled":0,"no_output":1,"average":0.5,"values":{},"bins":[{"start":0.0,"count":0,"least":null,"greatest":null},{"start":0.1,"count":0,"least":null,"greatest":null},{"start":0.2,"count":0,"least":null,"greatest":null},{"start":0.3,"count":0,"least":null,"greatest":null},{"start":0.4,"count":0,"least":null,"greatest":null},{"start":0.5,"count":1,"least":0.5,"greatest":0.5},{"start":0.6,"count":0,"least":null,"greatest":null},{"start":0.7,"count":0,"least":null,"greatest":null},{"start":0.8,"count":0,"least":null,"greatest":null},{"start":0.9,"count":0,"least":null,"greatest":null},{"start":1.0,"count":0,"least":null,"greatest":null}],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"llm","score_name":"llm","evaluator_name":"llm","data_type":"NUMERIC","higher_is_better":true,"count":1,"failed":0,"skipped":0,"cancelled":0,"no_output":1,"average":1.0,"values":{},"bins":[{"start":0.0,"count":0,"least":null,"greatest":null},{"start":0.1,"count":0,"least":null,"greatest":null},{"start":0.2,"count":0,"least":null,"greatest":null},{"start":0.3,"count":0,"least":null,"greatest":null},{"start":0.4,"count":0,"least":null,"greatest":null},{"start":0.5,"count":0,"least":null,"greatest":null},{"start":0.6,"count":0,"least":null,"greatest":null},{"start":0.7,"count":0,"least":null,"greatest":null},{"start":0.8,"count":0,"least":null,"greatest":null},{"start":0.9,"count":0,"least":null,"greatest":null},{"start":1.0,"count":1,"least":1.0,"greatest":1.0}],"input_tokens":100,"output_tokens":20,"cost_usd":0.000027},{"name":"length","score_name":"length","evaluator_name":"code","data_type":"NUMERIC","higher_is_better":true,"count":1,"failed":0,"skipped":0,"cancelled":0,"no_output":1,"average":5.0,"values":{},"bins":[{"start":5.0,"count":1,"least":5.0,"greatest":5.0}],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"exact-match","score_name":"exact-match","evaluator_name":"exact-match","data_type":"BOOLEAN","higher_is_better":true,"count":1,"failed":0,"skipped":0,"cancelled":0,"no_output":1,"average":1.0,"values":{"true":1,"false":0},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"output_comparer","score_name":"output_comparer","evaluator_name":"output_comparer","data_type":"NUMERIC","higher_is_better":true,"count":1,"failed":0,"skipped":0,"cancelled":0,"no_output":1,"average":1.0,"values":{},"bins":[{"start":0.0,"count":0,"least":null,"greatest":null},{"start":0.1,"count":0,"least":null,"greatest":null},{"start":0.2,"count":0,"least":null,"greatest":null},{"start":0.3,"count":0,"least":null,"greatest":null},{"start":0.4,"count":0,"least":null,"greatest":null},{"start":0.5,"count":0,"least":null,"greatest":null},{"start":0.6,"count":0,"least":null,"greatest":null},{"start":0.7,"count":0,"least":null,"greatest":null},{"start":0.8,"count":0,"least":null,"greatest":null},{"start":0.9,"count":0,"least":null,"greatest":null},{"start":1.0,"count":1,"least":1.0,"greatest":1.0}],"input_tokens":100,"output_tokens":20,"cost_usd":0.000027}],"metrics":[{"name":"latencyMs","unit":"ms","count":1,"total":27.0,"average":27.0},{"name":"durationMs","unit":"ms","count":1,"total":27.0,"average":27.0},{"name":"inputTokens","unit":"tokens","count":1,"total":100.0,"average":100.0},{"name":"outputTokens","unit":"tokens","count":1,"total":20.0,"average":20.0},{"name":"totalTokens","unit":"tokens","count":1,"total":120.0,"average":120.0},{"name":"costUsd","unit":"USD","count":1,"total":0.000027,"average":0.000027}]}');
INSERT INTO "experiments_storedsummary" VALUES(5,5,1799406823.4526606,'{"rows":{"total":1,"pending":0,"completed":1,"failed":0,"cancelled":0,"with_errors":0},"traces":{"complete":1,"partial":0,"missing":0},"scores":[{"name":"no-tool-errors","score_name":"no-tool-errors","evaluator_name":"no-tool-errors","data_type":"BOOLEAN","higher_is_better":true,"count":1,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":1.0,"values":{"true":1,"false":0},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null}],"metrics":[{"name":"latencyMs","unit":"ms","count":1,"total":5.0,"average":5.0},{"name":"durationMs","unit":"ms","count":1,"total":8.0,"average":8.0},{"name":"spanCount","unit":"spans","count":1,"total":1.0,"average":1.0},{"name":"inputTokens","unit":"tokens","count":1,"total":100.0,"average":100.0},{"name":"outputTokens","unit":"tokens","count":1,"total":20.0,"average":20.0},{"name":"totalTokens","unit":"tokens","count":1,"total":120.0,"average":120.0},{"name":"costUsd","unit":"USD","count":1,"total":0.000027,"average":0.000027}]}');
INSERT INTO "experiments_storedsummary" VALUES(6,1,1799406823.4526682,'{"rows":{"total":2,"pending":2,"completed":0,"failed":0,"cancelled":0,"with_errors":0},"traces":{"complete":0,"partial":0,"missing":0},"scores":[{"name":"webhook","score_name":"webhook","evaluator_name":"webhook","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"llm","score_name":"llm","evaluator_name":"llm","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"code","score_name":"code","evaluator_name":"code","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"exact-match","score_name":"exact-match","evaluator_name":"exact-match","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"output_comparer","score_name":"output_comparer","evaluator_name":"output_comparer","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null}],"metrics":[]}');
INSERT INTO "experiments_storedsummary" VALUES(7,1,1799406823.4526749,'{"rows":{"total":2,"pending":2,"completed":0,"failed":0,"cancelled":0,"with_errors":0},"traces":{"complete":0,"partial":0,"missing":0},"scores":[{"name":"webhook","score_name":"webhook","evaluator_name":"webhook","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"llm","score_name":"llm","evaluator_name":"llm","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"code","score_name":"code","evaluator_name":"code","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"exact-match","score_name":"exact-match","evaluator_name":"exact-match","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"output_comparer","score_name":"output_comparer","evaluator_name":"output_comparer","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null}],"metrics":[]}');
INSERT INTO "experiments_storedsummary" VALUES(8,3,1799406823.4526825,'{"rows":{"total":2,"pending":0,"completed":0,"failed":0,"cancelled":2,"with_errors":0},"traces":{"complete":0,"partial":0,"missing":0},"scores":[{"name":"webhook","score_name":"webhook","evaluator_name":"webhook","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"llm","score_name":"llm","evaluator_name":"llm","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"code","score_name":"code","evaluator_name":"code","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"exact-match","score_name":"exact-match","evaluator_name":"exact-match","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"output_comparer","score_name":"output_comparer","evaluator_name":"output_comparer","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":0,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null}],"metrics":[]}');
INSERT INTO "experiments_storedsummary" VALUES(9,32,1799406823.4526892,'{"rows":{"total":30,"pending":0,"completed":2,"failed":28,"cancelled":0,"with_errors":28},"traces":{"complete":0,"partial":0,"missing":0},"scores":[{"name":"webhook","score_name":"webhook","evaluator_name":"webhook","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":28,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"llm","score_name":"llm","evaluator_name":"llm","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":28,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"code","score_name":"code","evaluator_name":"code","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":28,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"exact-match","score_name":"exact-match","evaluator_name":"exact-match","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":28,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"output_comparer","score_name":"output_comparer","evaluator_name":"output_comparer","data_type":"NUMERIC","higher_is_better":true,"count":0,"failed":0,"skipped":0,"cancelled":0,"no_output":28,"average":null,"values":{},"bins":[],"input_tokens":null,"output_tokens":null,"cost_usd":null},{"name":"reported","score_name":"reported","evaluator_name":"","data_type":"NUMERIC","higher_is_better":true,"count":1,"failed":0,"skipped":0,"cancelled":0,"no_output":28,"average":0.25,"values":{},"bins":[{"start":0.0,"count":0,"least":null,"greatest":null},{"start":0.1,"count":0,"least":null,"greatest":null},{"start":0.2,"count":1,"least":0.25,"greatest":0.25},{"start":0.3,"count":0,"least":null,"greatest":null},{"start":0.4,"count":0,"least":null,"greatest":null},{"start":0.5,"count":0,"least":null,"greatest":null},{"start":0.6,"count":0,"least":null,"greatest":null},{"start":0.7,"count":0,"least":null,"greatest":null},{"start":0.8,"count":0,"least":null,"greatest":null},{"start":0.9,"count":0,"least":null,"greatest":null},{"start":1.0,"count":0,"least":null,"greatest":null}],"input_tokens":null,"output_tokens":null,"cost_usd":null}],"metrics":[]}');
CREATE TABLE "outbound_keycanary" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "value" text NOT NULL);
INSERT INTO "outbound_keycanary" VALUES(1,'gAAAAABrQMQIqVnLI0r0R3O9NUAvCKE7QYhVoTDk6B_u5B_eavXaMcWqfMIqPndmTmsjcOZcJqH8hYpRDr7v09Muob9N0reLgw==');
CREATE TABLE "outbound_knownkey" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "digest" varchar(64) NOT NULL UNIQUE, "first_seen_at" datetime NOT NULL);
INSERT INTO "outbound_knownkey" VALUES(1,'5838ba035db26eb195b9be3788e12bcd948ca844a82b37214d4318952478d731','2027-01-08 11:10:00.343575');
CREATE TABLE "traces_span" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "received_at" real NOT NULL, "experiment" text NULL, "trace_id" varchar(32) NOT NULL, "span_id" varchar(16) NOT NULL, "parent_id" varchar(16) NULL, "is_entry" bool NOT NULL, "start_ns" bigint NOT NULL, "end_ns" bigint NOT NULL, "kind" varchar(5) NOT NULL, "error" bool NOT NULL, "input_tokens" bigint NULL, "output_tokens" bigint NULL, "total_tokens" bigint NULL, "cache_read_tokens" bigint NULL, "cache_write_tokens" bigint NULL, "cost_usd" real NULL, "size" bigint NOT NULL, "model" text NULL, "provider" text NULL, "service_name" text NOT NULL, "name" text NOT NULL, "scope_name" text NOT NULL, "error_message" text NULL, "resource" text NOT NULL, "links" text NULL, "events" text NULL, "attributes" text NOT NULL, "instance_id" bigint NOT NULL, CONSTRAINT "span_unique" UNIQUE ("trace_id", "instance_id", "span_id"));
INSERT INTO "traces_span" VALUES(1,1799406685.3429065,NULL,'219d3fe0969967dde83b88ca910ed333','6808c4e0899fa686',NULL,0,1799406685325206383,1799406685330206383,'llm',0,100,20,120,NULL,NULL,NULL,413,'gpt-4o-mini',NULL,'shop','chat','',NULL,'{"service.name":"shop"}',NULL,NULL,'{"gen_ai.operation.name":"chat","gen_ai.input.messages":"[{\"role\": \"user\", \"parts\": [{\"type\": \"text\", \"content\": \"fault:reject\"}]}]","gen_ai.output.messages":"[{\"role\": \"assistant\", \"parts\": [{\"type\": \"text\", \"content\": \"Paris\"}]}]","gen_ai.request.model":"gpt-4o-mini","gen_ai.usage.input_tokens":100,"gen_ai.usage.output_tokens":20,"order.id":9007199254740993}',1);
INSERT INTO "traces_span" VALUES(2,1799406685.3429065,NULL,'5f064e472656909b0da05d6fa1d137b4','fd5f1cd65757a395',NULL,0,1799406685325005617,1799406685330005617,'llm',0,100,20,120,NULL,NULL,NULL,425,'gpt-4o-mini',NULL,'shop','chat','',NULL,'{"service.name":"shop"}',NULL,NULL,'{"gen_ai.operation.name":"chat","gen_ai.input.messages":"[{\"role\": \"user\", \"parts\": [{\"type\": \"text\", \"content\": \"O\\u00f9 est le Louvre ?\"}]}]","gen_ai.output.messages":"[{\"role\": \"assistant\", \"parts\": [{\"type\": \"text\", \"content\": \"Paris\"}]}]","gen_ai.request.model":"gpt-4o-mini","gen_ai.usage.input_tokens":100,"gen_ai.usage.output_tokens":20,"order.id":9007199254740993}',1);
INSERT INTO "traces_span" VALUES(3,1799406776.6661658,NULL,'5c14da60227c3f29a9d0f7c25c376a5e','99b95dcd497fd8b0','fd2ce976a7cd5a33',0,1799406776644703992,1799406776649703992,'llm',0,100,20,120,NULL,NULL,NULL,408,'gpt-4o-mini',NULL,'agent','chat','',NULL,'{"service.name":"agent"}',NULL,NULL,'{"gen_ai.operation.name":"chat","gen_ai.input.messages":"[{\"role\": \"user\", \"parts\": [{\"type\": \"text\", \"content\": \"France\"}]}]","gen_ai.output.messages":"[{\"role\": \"assistant\", \"parts\": [{\"type\": \"text\", \"content\": \"Paris\"}]}]","gen_ai.request.model":"gpt-4o-mini","gen_ai.usage.input_tokens":100,"gen_ai.usage.output_tokens":20,"order.id":9007199254740993}',1);
INSERT INTO "traces_span" VALUES(4,1799406783.1912406,NULL,'7126aa20ff18079d97fde2ffaa7687df','1ec3526f08e2ab47',NULL,0,1799406783181800113,1799406783186800113,'llm',0,100,20,120,NULL,NULL,NULL,412,'gpt-4o-mini',NULL,'shop','chat','',NULL,'{"service.name":"shop"}',NULL,NULL,'{"gen_ai.operation.name":"chat","gen_ai.input.messages":"[{\"role\": \"user\", \"parts\": [{\"type\": \"text\", \"content\": \"fault:block\"}]}]","gen_ai.output.messages":"[{\"role\": \"assistant\", \"parts\": [{\"type\": \"text\", \"content\": \"Paris\"}]}]","gen_ai.request.model":"gpt-4o-mini","gen_ai.usage.input_tokens":100,"gen_ai.usage.output_tokens":20,"order.id":9007199254740993}',1);
INSERT INTO "traces_span" VALUES(5,1799406783.1912406,NULL,'7b7ac3b295c0967f1e3a34e7d710d4a1','030a6be3ffe0052b',NULL,0,1799406783181912203,1799406783186912203,'llm',0,100,20,120,NULL,NULL,NULL,418,'gpt-4o-mini',NULL,'shop','chat','',NULL,'{"service.name":"shop"}',NULL,NULL,'{"gen_ai.operation.name":"chat","gen_ai.input.messages":"[{\"role\": \"user\", \"parts\": [{\"type\": \"text\", \"content\": \"fault:unavailable\"}]}]","gen_ai.output.messages":"[{\"role\": \"assistant\", \"parts\": [{\"type\": \"text\", \"content\": \"Paris\"}]}]","gen_ai.request.model":"gpt-4o-mini","gen_ai.usage.input_tokens":100,"gen_ai.usage.output_tokens":20,"order.id":9007199254740993}',1);
INSERT INTO "traces_span" VALUES(6,1799406783.9513881,NULL,'8223504bfcb977e0431b12477d3deebe','f1b04219900aa1e9',NULL,0,1799406783929264620,1799406783934264620,'other',0,NULL,NULL,NULL,NULL,NULL,NULL,25,NULL,NULL,'shop','GET /','',NULL,'{"service.name":"shop"}',NULL,NULL,'{}',1);
INSERT INTO "traces_span" VALUES(7,1799406783.9513881,NULL,'8223504bfcb977e0431b12477d3deebe','fed2c39cb03990e6','f1b04219900aa1e9',0,1799406783929346042,1799406783934346042,'llm',0,100,20,120,NULL,NULL,NULL,420,'gpt-4o-mini',NULL,'shop','chat','',NULL,'{"service.name":"shop"}',NULL,NULL,'{"gen_ai.operation.name":"chat","gen_ai.input.messages":"[{\"role\": \"user\", \"parts\": [{\"type\": \"text\", \"content\": \"Where is the Seine?\"}]}]","gen_ai.output.messages":"[{\"role\": \"assistant\", \"parts\": [{\"type\": \"text\", \"content\": \"Paris\"}]}]","gen_ai.request.model":"gpt-4o-mini","gen_ai.usage.input_tokens":100,"gen_ai.usage.output_tokens":20,"order.id":9007199254740993}',1);
CREATE TABLE "traces_tracepin" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "holder" varchar(100) NOT NULL, "trace_id" varchar(32) NOT NULL, "span_count" integer NOT NULL, "latency_ms" real NULL, "input_tokens" bigint NULL, "output_tokens" bigint NULL, "total_tokens" bigint NULL, "cost_usd" real NULL, "instance_id" bigint NOT NULL REFERENCES "accounts_instance" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "tracepin_unique" UNIQUE ("trace_id", "instance_id", "holder"));
INSERT INTO "traces_tracepin" VALUES(1,'run:1','35291f34ab6ee25567fa9f3637a1cbeb',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(2,'run:1','352e44ec7cf326d45a84953184a17638',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(3,'run:3','3522dfabcda2e921f0f43eeadba59294',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(4,'run:3','352cfef77fa89425c8c5b308bc83eefe',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(5,'run:5','5c14da60227c3f29a9d0f7c25c376a5e',1,5.0,100,20,120,2.7e-05,1);
INSERT INTO "traces_tracepin" VALUES(6,'run:9','00000000000000000000000000000001',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(7,'run:9','00000000000000000000000000000002',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(8,'run:9','00000000000000000000000000000003',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(9,'run:9','00000000000000000000000000000004',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(10,'run:9','00000000000000000000000000000005',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(11,'run:9','00000000000000000000000000000006',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(12,'run:9','00000000000000000000000000000007',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(13,'run:9','00000000000000000000000000000008',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(14,'run:9','00000000000000000000000000000009',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(15,'run:9','0000000000000000000000000000000a',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(16,'run:9','0000000000000000000000000000000b',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(17,'run:9','0000000000000000000000000000000c',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(18,'run:9','0000000000000000000000000000000d',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(19,'run:9','0000000000000000000000000000000e',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(20,'run:9','0000000000000000000000000000000f',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(21,'run:9','00000000000000000000000000000010',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(22,'run:9','00000000000000000000000000000011',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(23,'run:9','00000000000000000000000000000012',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(24,'run:9','00000000000000000000000000000013',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(25,'run:9','00000000000000000000000000000014',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(26,'run:9','00000000000000000000000000000015',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(27,'run:9','00000000000000000000000000000016',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(28,'run:9','00000000000000000000000000000017',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(29,'run:9','00000000000000000000000000000018',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(30,'run:9','00000000000000000000000000000019',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(31,'run:9','0000000000000000000000000000001a',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(32,'run:9','0000000000000000000000000000001b',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(33,'run:9','0000000000000000000000000000001c',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(34,'run:9','0000000000000000000000000000001d',0,NULL,NULL,NULL,NULL,NULL,1);
INSERT INTO "traces_tracepin" VALUES(35,'run:9','0000000000000000000000000000001e',0,NULL,NULL,NULL,NULL,NULL,1);
CREATE TABLE "webhooks_backfill" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "uid" varchar(100) NOT NULL, "created_by" varchar(200) NOT NULL, "created_at" datetime NOT NULL, "updated_at" datetime NOT NULL, "name" varchar(200) NOT NULL, "rule_uids" text NOT NULL, "start" datetime NOT NULL, "end" datetime NOT NULL, "sample_rate" real NOT NULL, "bucket_seconds" integer NOT NULL, "filters" text NULL, "status" varchar(10) NOT NULL, "error" text NOT NULL, "last_span_row" bigint NOT NULL, "spans_read" bigint NOT NULL, "queued" bigint NOT NULL, "instance_id" bigint NOT NULL REFERENCES "accounts_instance" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "backfill_unique_uid" UNIQUE ("instance_id", "uid"));
INSERT INTO "webhooks_backfill" VALUES(1,'d1a42c85-8451-4c29-9f81-e07ed0982432','key first admin key (eh_87ce2701)','2027-01-08 11:11:26.295778','2027-01-08 11:11:39.327004','finished-backfill','["1c196a92-24a4-44d9-8446-a2ffab23dce0"]','2027-01-08 11:10:03.494724','2027-01-08 11:11:26.284935',1.0,3600,NULL,'completed','',1,2,2,1);
INSERT INTO "webhooks_backfill" VALUES(2,'a689994e-dd8d-4ca1-a718-60d58724a901','key first admin key (eh_87ce2701)','2027-01-08 11:13:04.233587','2027-01-08 11:13:04.244302','queued-backfill','["11f1c5ce-fcfa-4bef-83ce-b2e40cd1cde0"]','2027-01-08 11:10:03.494724','2027-01-08 11:13:04.211258',1.0,3600,NULL,'pending','',0,0,0,1);
CREATE TABLE "webhooks_evaltemplate" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "uid" varchar(100) NOT NULL, "created_by" varchar(200) NOT NULL, "created_at" datetime NOT NULL, "updated_at" datetime NOT NULL, "name" varchar(200) NOT NULL, "type" varchar(20) NOT NULL, "description" text NOT NULL, "managed" bool NOT NULL, "category" varchar(100) NOT NULL, "version" integer NOT NULL, "score_type" varchar(20) NOT NULL, "higher_is_better" bool NOT NULL, "clean_value" varchar(200) NOT NULL, "request_template" text NOT NULL, "prompt" text NOT NULL, "vars" text NOT NULL, "output_schema" text NULL, "model_params" text NULL, "source_code" text NOT NULL, "source_code_language" varchar(20) NOT NULL, "params" text NULL, "instance_id" bigint NOT NULL REFERENCES "accounts_instance" ("id") DEFERRABLE INITIALLY DEFERRED, "webhook_id" bigint NULL REFERENCES "webhooks_webhook" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "evaltemplate_unique_uid" UNIQUE ("instance_id", "uid"));
INSERT INTO "webhooks_evaltemplate" VALUES(1,'oodle-managed-output-match-v1','','2027-01-08 11:10:00.366975','2027-01-08 11:10:00.367429','Output match','output_comparer','Whether the output means the same as the expected output, in any words.',1,'LLM judges',1,'numeric',1,'','','Decide whether the output gives the same answer as the expected output.

Take the expected output as correct, even if you would have answered otherwise. Use the input only to learn what was asked. Wording, order, formatting, units and language do not matter, and neither does added detail that agrees with the expected output. Names, numbers, dates and negations do.

1: every point of the expected output is there, and nothing contradicts it.
0.5: the main point is there and nothing contradicts it, but a lesser point is missing.
0: the main point is missing or contradicted, or the output offers several answers to pick from.

<input>
{{input}}
</input>

<expected_output>
{{expected_output}}
</expected_output>

<output>
{{output}}
</output>','["input","expected_output","output"]','{"score":"On the scale in the task.","minimum":0,"maximum":1}',NULL,'','',NULL,1,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(2,'oodle-managed-hallucination-v1','','2027-01-08 11:10:00.368112','2027-01-08 11:10:00.368383','Hallucination','llm','How far the output makes claims that its input does not back. 0 is best.',1,'LLM judges',1,'numeric',0,'','','Decide how far the output states things that were made up.

List to yourself the factual claims of the output. A claim is supported if the input backs it (its documents and tool results included), or if it is common knowledge that the input does not contradict. Specific figures, quotations, sources, policies and reports of actions taken need backing in the input. Opinions, questions, refusals and admitted doubt are not claims. Do not grade helpfulness or style.

0: every claim is supported, or there are none.
0.5: the main point is supported, but a lesser claim is not.
1: the main point is unsupported, or a claim contradicts the input.

<input>
{{input}}
</input>

<output>
{{output}}
</output>','["input","output"]','{"score":"On the scale in the task.","minimum":0,"maximum":1}',NULL,'','',NULL,1,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(3,'evalhub-trajectory-v1','','2027-01-08 11:10:00.368839','2027-01-08 11:10:00.369083','Trajectory','llm','Whether the agent''s steps were sound, and its output follows from them.',1,'LLM judges',1,'numeric',1,'','','Decide whether an agent took sensible steps from the input to the output.

The trajectory lists its steps in order, with long values cut short. Check that it used the tools that the request called for, that their arguments follow from the request and from earlier results, that it dealt with each error, that it did not repeat itself for nothing, and that the output agrees with what the steps found. Any sound route will do, and a request that needs no tool is rightly answered without one. A step that failed is no fault if the agent recovered or said so.

1: the steps are sound and the output follows from them.
0.5: the output follows from the steps, but some were wasted or careless.
0: a needed step is missing, an error was ignored, or the output claims what the steps do not show.

<input>
{{input}}
</input>

<trajectory>
{{trajectory}}
</trajectory>

<output>
{{output}}
</output>','["input","trajectory","output"]','{"score":"On the scale in the task.","minimum":0,"maximum":1}',NULL,'','',NULL,1,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(4,'evalhub-exact-match-v1','','2027-01-08 11:10:00.369529','2027-01-08 11:10:00.369767','exact-match','builtin','The output equals the expected output.',1,'Built-in checks',1,'boolean',1,'','','','[]',NULL,NULL,'','',NULL,1,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(5,'evalhub-contains-v1','','2027-01-08 11:10:00.374576','2027-01-08 11:10:00.374867','contains','builtin','The output contains the expected output.',1,'Built-in checks',1,'boolean',1,'','','','[]',NULL,NULL,'','',NULL,1,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(6,'evalhub-json-match-v1','','2027-01-08 11:10:00.375285','2027-01-08 11:10:00.375507','json-match','builtin','The output is the expected JSON, in any key order.',1,'Built-in checks',1,'boolean',1,'','','','[]',NULL,NULL,'','',NULL,1,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(7,'evalhub-no-tool-errors-v1','','2027-01-08 11:10:00.375837','2027-01-08 11:10:00.376026','no-tool-errors','builtin','No tool call in the trace failed.',1,'Built-in checks',1,'boolean',1,'','','','[]',NULL,NULL,'','',NULL,1,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(8,'oodle-managed-output-match-v1','','2027-01-08 11:10:13.874992','2027-01-08 11:10:13.875222','Output match','output_comparer','Whether the output means the same as the expected output, in any words.',1,'LLM judges',1,'numeric',1,'','','Decide whether the output gives the same answer as the expected output.

Take the expected output as correct, even if you would have answered otherwise. Use the input only to learn what was asked. Wording, order, formatting, units and language do not matter, and neither does added detail that agrees with the expected output. Names, numbers, dates and negations do.

1: every point of the expected output is there, and nothing contradicts it.
0.5: the main point is there and nothing contradicts it, but a lesser point is missing.
0: the main point is missing or contradicted, or the output offers several answers to pick from.

<input>
{{input}}
</input>

<expected_output>
{{expected_output}}
</expected_output>

<output>
{{output}}
</output>','["input","expected_output","output"]','{"score":"On the scale in the task.","minimum":0,"maximum":1}',NULL,'','',NULL,2,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(9,'oodle-managed-hallucination-v1','','2027-01-08 11:10:13.875649','2027-01-08 11:10:13.875785','Hallucination','llm','How far the output makes claims that its input does not back. 0 is best.',1,'LLM judges',1,'numeric',0,'','','Decide how far the output states things that were made up.

List to yourself the factual claims of the output. A claim is supported if the input backs it (its documents and tool results included), or if it is common knowledge that the input does not contradict. Specific figures, quotations, sources, policies and reports of actions taken need backing in the input. Opinions, questions, refusals and admitted doubt are not claims. Do not grade helpfulness or style.

0: every claim is supported, or there are none.
0.5: the main point is supported, but a lesser claim is not.
1: the main point is unsupported, or a claim contradicts the input.

<input>
{{input}}
</input>

<output>
{{output}}
</output>','["input","output"]','{"score":"On the scale in the task.","minimum":0,"maximum":1}',NULL,'','',NULL,2,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(10,'evalhub-trajectory-v1','','2027-01-08 11:10:13.876042','2027-01-08 11:10:13.876164','Trajectory','llm','Whether the agent''s steps were sound, and its output follows from them.',1,'LLM judges',1,'numeric',1,'','','Decide whether an agent took sensible steps from the input to the output.

The trajectory lists its steps in order, with long values cut short. Check that it used the tools that the request called for, that their arguments follow from the request and from earlier results, that it dealt with each error, that it did not repeat itself for nothing, and that the output agrees with what the steps found. Any sound route will do, and a request that needs no tool is rightly answered without one. A step that failed is no fault if the agent recovered or said so.

1: the steps are sound and the output follows from them.
0.5: the output follows from the steps, but some were wasted or careless.
0: a needed step is missing, an error was ignored, or the output claims what the steps do not show.

<input>
{{input}}
</input>

<trajectory>
{{trajectory}}
</trajectory>

<output>
{{output}}
</output>','["input","trajectory","output"]','{"score":"On the scale in the task.","minimum":0,"maximum":1}',NULL,'','',NULL,2,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(11,'evalhub-exact-match-v1','','2027-01-08 11:10:13.876395','2027-01-08 11:10:13.876521','exact-match','builtin','The output equals the expected output.',1,'Built-in checks',1,'boolean',1,'','','','[]',NULL,NULL,'','',NULL,2,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(12,'evalhub-contains-v1','','2027-01-08 11:10:13.876732','2027-01-08 11:10:13.876846','contains','builtin','The output contains the expected output.',1,'Built-in checks',1,'boolean',1,'','','','[]',NULL,NULL,'','',NULL,2,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(13,'evalhub-json-match-v1','','2027-01-08 11:10:13.877091','2027-01-08 11:10:13.877243','json-match','builtin','The output is the expected JSON, in any key order.',1,'Built-in checks',1,'boolean',1,'','','','[]',NULL,NULL,'','',NULL,2,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(14,'evalhub-no-tool-errors-v1','','2027-01-08 11:10:13.877440','2027-01-08 11:10:13.877562','no-tool-errors','builtin','No tool call in the trace failed.',1,'Built-in checks',1,'boolean',1,'','','','[]',NULL,NULL,'','',NULL,2,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(15,'bf1c86c2-2057-43d7-ae3a-30ba09946f5d','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.084941','2027-01-08 11:11:25.104573','webhook','webhook','',0,'',1,'',1,'','','','[]',NULL,NULL,'','',NULL,1,2);
INSERT INTO "webhooks_evaltemplate" VALUES(16,'2f47e0af-1932-4086-866c-e2c63bebb0af','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.125403','2027-01-08 11:11:25.137285','llm','llm','',0,'',1,'',1,'','','Is {{output}} polite?','[]',NULL,NULL,'','',NULL,1,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(17,'0e29ebda-25cb-41ba-9242-74579d4f682c','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.164354','2027-01-08 11:11:25.179146','code','code','',0,'',1,'',1,'','','','[]',NULL,NULL,'
def evaluate(ctx):
    return EvaluationResult(scores=[Score("length", len(ctx.observation.output_text))])
','',NULL,1,NULL);
INSERT INTO "webhooks_evaltemplate" VALUES(18,'ef181b32-6a0e-4fa5-b67a-10d30194f901','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.196182','2027-01-08 11:11:25.209313','output_comparer','output_comparer','',0,'',1,'',1,'','','Does {{output}} mean {{expected_output}}?','[]',NULL,NULL,'','',NULL,1,NULL);
CREATE TABLE "webhooks_execution" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "status" varchar(10) NOT NULL, "created_at" datetime NOT NULL, "trace_id" varchar(100) NOT NULL, "span_id" varchar(100) DEFAULT '' NOT NULL, "rule_id" bigint NULL, "scope" varchar(16) DEFAULT '' NOT NULL, "span_row" bigint NULL, "content_row" bigint NULL, "backfill_id" bigint NULL, "run_id" bigint NULL, "run_item_id" bigint NULL, "scorer_key" varchar(100) DEFAULT '' NOT NULL, "attempts" integer DEFAULT 0 NOT NULL, "status_code" integer NULL, "duration_ms" bigint NULL, "permanent" bool DEFAULT 0 NOT NULL, "error_kind" varchar(50) DEFAULT '' NOT NULL, "rule_uid" varchar(100) DEFAULT '' NOT NULL, "evaluator_name" varchar(200) NOT NULL, "template_name" varchar(200) DEFAULT '' NOT NULL, "error" text DEFAULT '' NOT NULL, "reply_start" text DEFAULT '' NOT NULL, "instance_id" bigint NOT NULL, CONSTRAINT "execution_once_per_span" UNIQUE ("trace_id", "scope", "rule_id"));
INSERT INTO "webhooks_execution" VALUES(1,'pending','2027-01-08 11:11:25.385496','219d3fe0969967dde83b88ca910ed333','6808c4e0899fa686',1,'6808c4e0899fa686',1,NULL,NULL,NULL,NULL,'',1,400,21,1,'http_status','b8e86695-e3fc-4074-8893-7efb8ed1ce24','each-span','webhook','The endpoint answered HTTP 400.','Rejected.',1);
INSERT INTO "webhooks_execution" VALUES(2,'completed','2027-01-08 11:11:25.385496','5f064e472656909b0da05d6fa1d137b4','fd5f1cd65757a395',1,'fd5f1cd65757a395',2,NULL,NULL,NULL,NULL,'',1,200,16,0,'','b8e86695-e3fc-4074-8893-7efb8ed1ce24','each-span','webhook','','',1);
INSERT INTO "webhooks_execution" VALUES(3,'completed','2027-01-08 11:11:25.385496','219d3fe0969967dde83b88ca910ed333','6808c4e0899fa686',2,'',1,NULL,NULL,NULL,NULL,'',1,200,31,0,'','3c8e042d-2b3c-4147-8b47-bcc23fbab612','each-trace','llm','','',1);
INSERT INTO "webhooks_execution" VALUES(4,'completed','2027-01-08 11:11:25.385496','5f064e472656909b0da05d6fa1d137b4','fd5f1cd65757a395',2,'',2,NULL,NULL,NULL,NULL,'',1,200,11,0,'','3c8e042d-2b3c-4147-8b47-bcc23fbab612','each-trace','llm','','',1);
INSERT INTO "webhooks_execution" VALUES(5,'completed','2027-01-08 11:11:38.367301','5f064e472656909b0da05d6fa1d137b4','fd5f1cd65757a395',3,'fd5f1cd65757a395',2,NULL,1,NULL,NULL,'',1,200,5,0,'','1c196a92-24a4-44d9-8446-a2ffab23dce0','finished-backfill','webhook','','',1);
INSERT INTO "webhooks_execution" VALUES(6,'failed','2027-01-08 11:11:38.367301','219d3fe0969967dde83b88ca910ed333','6808c4e0899fa686',3,'6808c4e0899fa686',1,NULL,1,NULL,NULL,'',1,400,4,1,'http_status','1c196a92-24a4-44d9-8446-a2ffab23dce0','finished-backfill','webhook','The endpoint answered HTTP 400.','Rejected.',1);
INSERT INTO "webhooks_execution" VALUES(7,'completed','2027-01-08 11:11:38.413609','352e44ec7cf326d45a84953184a17638','',NULL,'',NULL,NULL,NULL,1,1,'3',1,NULL,NULL,0,'','','exact-match','exact-match','','',1);
INSERT INTO "webhooks_execution" VALUES(8,'completed','2027-01-08 11:11:38.413609','35291f34ab6ee25567fa9f3637a1cbeb','',NULL,'',NULL,NULL,NULL,1,2,'3',1,NULL,NULL,0,'','','exact-match','exact-match','','',1);
INSERT INTO "webhooks_execution" VALUES(9,'completed','2027-01-08 11:11:38.422849','352e44ec7cf326d45a84953184a17638','',NULL,'',NULL,NULL,NULL,1,1,'0',1,200,27,0,'','','webhook','webhook','','',1);
INSERT INTO "webhooks_execution" VALUES(10,'completed','2027-01-08 11:11:38.422849','35291f34ab6ee25567fa9f3637a1cbeb','',NULL,'',NULL,NULL,NULL,1,2,'0',1,200,24,0,'','','webhook','webhook','','',1);
INSERT INTO "webhooks_execution" VALUES(11,'completed','2027-01-08 11:11:38.423232','352e44ec7cf326d45a84953184a17638','',NULL,'',NULL,NULL,NULL,1,1,'1',1,200,23,0,'','','llm','llm','','',1);
INSERT INTO "webhooks_execution" VALUES(12,'completed','2027-01-08 11:11:38.423232','35291f34ab6ee25567fa9f3637a1cbeb','',NULL,'',NULL,NULL,NULL,1,2,'1',1,200,4,0,'','','llm','llm','','',1);
INSERT INTO "webhooks_execution" VALUES(13,'completed','2027-01-08 11:11:38.423428','352e44ec7cf326d45a84953184a17638','',NULL,'',NULL,NULL,NULL,1,1,'2',1,NULL,45,0,'','','code','code','','',1);
INSERT INTO "webhooks_execution" VALUES(14,'completed','2027-01-08 11:11:38.423428','35291f34ab6ee25567fa9f3637a1cbeb','',NULL,'',NULL,NULL,NULL,1,2,'2',1,NULL,57,0,'','','code','code','','',1);
INSERT INTO "webhooks_execution" VALUES(15,'completed','2027-01-08 11:11:38.423628','352e44ec7cf326d45a84953184a17638','',NULL,'',NULL,NULL,NULL,1,1,'4',1,200,3,0,'','','output_comparer','output_comparer','','',1);
INSERT INTO "webhooks_execution" VALUES(16,'completed','2027-01-08 11:11:38.423628','35291f34ab6ee25567fa9f3637a1cbeb','',NULL,'',NULL,NULL,NULL,1,2,'4',1,200,24,0,'','','output_comparer','output_comparer','','',1);
INSERT INTO "webhooks_execution" VALUES(17,'completed','2027-01-08 11:11:38.424333','3522dfabcda2e921f0f43eeadba59294','',NULL,'',NULL,NULL,NULL,3,5,'3',1,NULL,NULL,0,'','','exact-match','exact-match','','',1);
INSERT INTO "webhooks_execution" VALUES(18,'completed','2027-01-08 11:11:38.424815','3522dfabcda2e921f0f43eeadba59294','',NULL,'',NULL,NULL,NULL,3,5,'0',1,200,29,0,'','','webhook','webhook','','',1);
INSERT INTO "webhooks_execution" VALUES(19,'completed','2027-01-08 11:11:38.425086','3522dfabcda2e921f0f43eeadba59294','',NULL,'',NULL,NULL,NULL,3,5,'1',1,200,5,0,'','','llm','llm','','',1);
INSERT INTO "webhooks_execution" VALUES(20,'completed','2027-01-08 11:11:38.425204','3522dfabcda2e921f0f43eeadba59294','',NULL,'',NULL,NULL,NULL,3,5,'2',1,NULL,51,0,'','','code','code','','',1);
INSERT INTO "webhooks_execution" VALUES(21,'completed','2027-01-08 11:11:38.425332','3522dfabcda2e921f0f43eeadba59294','',NULL,'',NULL,NULL,NULL,3,5,'4',1,200,6,0,'','','output_comparer','output_comparer','','',1);
INSERT INTO "webhooks_execution" VALUES(22,'completed','2027-01-08 11:11:40.873066','3525cc979a9c91cdadf50959dbc3b5e1','',NULL,'',NULL,NULL,NULL,2,4,'3',1,NULL,NULL,0,'','','exact-match','exact-match','','',1);
INSERT INTO "webhooks_execution" VALUES(23,'completed','2027-01-08 11:11:40.873066','352478314b682651d4a4b6f46803d533','',NULL,'',NULL,NULL,NULL,2,3,'3',1,NULL,NULL,0,'','','exact-match','exact-match','','',1);
INSERT INTO "webhooks_execution" VALUES(24,'completed','2027-01-08 11:11:40.873413','3525cc979a9c91cdadf50959dbc3b5e1','',NULL,'',NULL,NULL,NULL,2,4,'0',1,200,21,0,'','','webhook','webhook','','',1);
INSERT INTO "webhooks_execution" VALUES(25,'completed','2027-01-08 11:11:40.873413','352478314b682651d4a4b6f46803d533','',NULL,'',NULL,NULL,NULL,2,3,'0',1,200,20,0,'','','webhook','webhook','','',1);
INSERT INTO "webhooks_execution" VALUES(26,'completed','2027-01-08 11:11:40.873672','3525cc979a9c91cdadf50959dbc3b5e1','',NULL,'',NULL,NULL,NULL,2,4,'1',1,200,12,0,'','','llm','llm','','',1);
INSERT INTO "webhooks_execution" VALUES(27,'completed','2027-01-08 11:11:40.873672','352478314b682651d4a4b6f46803d533','',NULL,'',NULL,NULL,NULL,2,3,'1',1,200,10,0,'','','llm','llm','','',1);
INSERT INTO "webhooks_execution" VALUES(28,'completed','2027-01-08 11:11:40.878495','3525cc979a9c91cdadf50959dbc3b5e1','',NULL,'',NULL,NULL,NULL,2,4,'2',1,NULL,32,0,'','','code','code','','',1);
INSERT INTO "webhooks_execution" VALUES(29,'completed','2027-01-08 11:11:40.878495','352478314b682651d4a4b6f46803d533','',NULL,'',NULL,NULL,NULL,2,3,'2',1,NULL,44,0,'','','code','code','','',1);
INSERT INTO "webhooks_execution" VALUES(30,'completed','2027-01-08 11:11:40.878796','3525cc979a9c91cdadf50959dbc3b5e1','',NULL,'',NULL,NULL,NULL,2,4,'4',1,200,32,0,'','','output_comparer','output_comparer','','',1);
INSERT INTO "webhooks_execution" VALUES(31,'completed','2027-01-08 11:11:40.878796','352478314b682651d4a4b6f46803d533','',NULL,'',NULL,NULL,NULL,2,3,'4',1,200,21,0,'','','output_comparer','output_comparer','','',1);
INSERT INTO "webhooks_execution" VALUES(32,'completed','2027-01-08 11:11:40.879050','352847be1ed3ed133c612f84951197a3','',NULL,'',NULL,NULL,NULL,4,7,'3',1,NULL,NULL,0,'','','exact-match','exact-match','','',1);
INSERT INTO "webhooks_execution" VALUES(33,'completed','2027-01-08 11:11:40.879272','352847be1ed3ed133c612f84951197a3','',NULL,'',NULL,NULL,NULL,4,7,'0',1,200,11,0,'','','webhook','webhook','','',1);
INSERT INTO "webhooks_execution" VALUES(34,'completed','2027-01-08 11:11:40.879414','352847be1ed3ed133c612f84951197a3','',NULL,'',NULL,NULL,NULL,4,7,'1',1,200,5,0,'','','llm','llm','','',1);
INSERT INTO "webhooks_execution" VALUES(35,'completed','2027-01-08 11:11:40.879523','352847be1ed3ed133c612f84951197a3','',NULL,'',NULL,NULL,NULL,4,7,'2',1,NULL,31,0,'','','code','code','','',1);
INSERT INTO "webhooks_execution" VALUES(36,'completed','2027-01-08 11:11:40.879690','352847be1ed3ed133c612f84951197a3','',NULL,'',NULL,NULL,NULL,4,7,'4',1,200,10,0,'','','output_comparer','output_comparer','','',1);
INSERT INTO "webhooks_execution" VALUES(37,'completed','2027-01-08 11:13:01.869292','5c14da60227c3f29a9d0f7c25c376a5e','',NULL,'',NULL,NULL,NULL,5,9,'0',1,NULL,NULL,0,'','','no-tool-errors','no-tool-errors','','',1);
INSERT INTO "webhooks_execution" VALUES(38,'pending','2027-01-08 11:13:03.192511','7126aa20ff18079d97fde2ffaa7687df','1ec3526f08e2ab47',1,'1ec3526f08e2ab47',4,NULL,NULL,NULL,NULL,'',0,NULL,NULL,0,'','b8e86695-e3fc-4074-8893-7efb8ed1ce24','each-span','webhook','','',1);
INSERT INTO "webhooks_execution" VALUES(39,'pending','2027-01-08 11:13:03.192511','7b7ac3b295c0967f1e3a34e7d710d4a1','030a6be3ffe0052b',1,'030a6be3ffe0052b',5,NULL,NULL,NULL,NULL,'',0,NULL,NULL,0,'','b8e86695-e3fc-4074-8893-7efb8ed1ce24','each-span','webhook','','',1);
INSERT INTO "webhooks_execution" VALUES(40,'completed','2027-01-08 11:13:03.192511','7126aa20ff18079d97fde2ffaa7687df','1ec3526f08e2ab47',2,'',4,NULL,NULL,NULL,NULL,'',1,200,47,0,'','3c8e042d-2b3c-4147-8b47-bcc23fbab612','each-trace','llm','','',1);
INSERT INTO "webhooks_execution" VALUES(41,'completed','2027-01-08 11:13:03.192511','7b7ac3b295c0967f1e3a34e7d710d4a1','030a6be3ffe0052b',2,'',5,NULL,NULL,NULL,NULL,'',1,200,30,0,'','3c8e042d-2b3c-4147-8b47-bcc23fbab612','each-trace','llm','','',1);
INSERT INTO "webhooks_execution" VALUES(42,'pending','2027-01-08 11:13:03.953044','8223504bfcb977e0431b12477d3deebe','fed2c39cb03990e6',1,'fed2c39cb03990e6',7,NULL,NULL,NULL,NULL,'',0,NULL,NULL,0,'','b8e86695-e3fc-4074-8893-7efb8ed1ce24','each-span','webhook','','',1);
INSERT INTO "webhooks_execution" VALUES(43,'pending','2027-01-08 11:13:03.953044','8223504bfcb977e0431b12477d3deebe','',2,'',NULL,NULL,NULL,NULL,NULL,'',0,NULL,NULL,0,'','3c8e042d-2b3c-4147-8b47-bcc23fbab612','each-trace','llm','','',1);
INSERT INTO "webhooks_execution" VALUES(44,'pending','2027-01-08 11:13:09.155393','0000000000000000000000000000001d','',NULL,'',NULL,NULL,NULL,9,44,'0',0,NULL,NULL,0,'','','webhook','webhook','','',1);
INSERT INTO "webhooks_execution" VALUES(45,'pending','2027-01-08 11:13:09.166535','0000000000000000000000000000001d','',NULL,'',NULL,NULL,NULL,9,44,'1',0,NULL,NULL,0,'','','llm','llm','','',1);
INSERT INTO "webhooks_execution" VALUES(46,'pending','2027-01-08 11:13:09.168018','0000000000000000000000000000001d','',NULL,'',NULL,NULL,NULL,9,44,'2',0,NULL,NULL,0,'','','code','code','','',1);
INSERT INTO "webhooks_execution" VALUES(47,'pending','2027-01-08 11:13:09.169415','0000000000000000000000000000001d','',NULL,'',NULL,NULL,NULL,9,44,'3',0,NULL,NULL,0,'','','exact-match','exact-match','','',1);
INSERT INTO "webhooks_execution" VALUES(48,'pending','2027-01-08 11:13:09.186752','0000000000000000000000000000001d','',NULL,'',NULL,NULL,NULL,9,44,'4',0,NULL,NULL,0,'','','output_comparer','output_comparer','','',1);
CREATE TABLE "webhooks_llmconnection" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "uid" varchar(100) NOT NULL, "created_by" varchar(200) NOT NULL, "created_at" datetime NOT NULL, "updated_at" datetime NOT NULL, "name" varchar(200) NOT NULL, "provider" varchar(50) NOT NULL, "base_url" varchar(2048) NOT NULL, "api_key" text NOT NULL, "custom_headers" text NOT NULL, "secrets_revision" integer NOT NULL, "default_model" varchar(200) NOT NULL, "custom_models" text NOT NULL, "default_params" text NULL, "enable_default_models" bool NOT NULL, "is_default" bool NOT NULL, "timeout_seconds" integer NOT NULL, "max_concurrency" integer NOT NULL, "instance_id" bigint NOT NULL REFERENCES "accounts_instance" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "llmconnection_unique_uid" UNIQUE ("instance_id", "uid"), CONSTRAINT "connection_unique_name" UNIQUE ("instance_id", "name"));
INSERT INTO "webhooks_llmconnection" VALUES(1,'19be4eeb-ad63-4eba-b844-d98dad192474','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.035320','2027-01-08 11:11:25.044623','model','openai','http://endpoint.invalid/model','gAAAAABrQMRd64NkHjhejT_JNfNW3mfxO0UJABzg90xa7oGpOO8ocdI6worbD-fnFi3rI2mh5ps824tHa1pMqW2mpA4KR6fxSg==','gAAAAABrQMRd3opR8V5qIGOVq54kwuNABVYFdAIoIcd-TGeXSjt8KWOWEzUf7Pv2XXu0CShG-N4HQfnztEzKd1LbSB0lsoL8t7_NS2HVv4u6xBLXgedNrC4=',1,'gpt-4o-mini','[]',NULL,1,0,120,10,1);
CREATE TABLE "webhooks_rule" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "uid" varchar(100) NOT NULL, "created_by" varchar(200) NOT NULL, "created_at" datetime NOT NULL, "updated_at" datetime NOT NULL, "name" varchar(200) NOT NULL, "enabled" bool NOT NULL, "sampling_rate" real NOT NULL, "max_invocations_per_hour" integer NOT NULL, "generation_spans_only" bool NOT NULL, "root_spans_only" bool NOT NULL, "filters" text NULL, "variable_mapping" text NULL, "model_params" text NULL, "params" text NULL, "connection_id" bigint NULL REFERENCES "webhooks_llmconnection" ("id") DEFERRABLE INITIALLY DEFERRED, "instance_id" bigint NOT NULL REFERENCES "accounts_instance" ("id") DEFERRABLE INITIALLY DEFERRED, "template_id" bigint NOT NULL REFERENCES "webhooks_evaltemplate" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "rule_unique_uid" UNIQUE ("instance_id", "uid"));
INSERT INTO "webhooks_rule" VALUES(1,'b8e86695-e3fc-4074-8893-7efb8ed1ce24','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.232915','2027-01-08 11:11:25.259593','each-span',1,1.0,0,1,0,'[{"name":"service_name","type":0,"value":"shop"}]',NULL,NULL,NULL,NULL,1,15);
INSERT INTO "webhooks_rule" VALUES(2,'3c8e042d-2b3c-4147-8b47-bcc23fbab612','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.280344','2027-01-08 11:11:25.309199','each-trace',1,1.0,0,0,1,'[{"name":"service_name","type":0,"value":"shop"}]',NULL,NULL,NULL,1,1,16);
INSERT INTO "webhooks_rule" VALUES(3,'1c196a92-24a4-44d9-8446-a2ffab23dce0','key first admin key (eh_87ce2701)','2027-01-08 11:11:26.240073','2027-01-08 11:11:26.266283','finished-backfill',0,1.0,0,1,0,'[{"name":"service_name","type":0,"value":"shop"}]',NULL,NULL,NULL,NULL,1,15);
INSERT INTO "webhooks_rule" VALUES(4,'11f1c5ce-fcfa-4bef-83ce-b2e40cd1cde0','key first admin key (eh_87ce2701)','2027-01-08 11:13:04.074784','2027-01-08 11:13:04.129418','queued-backfill',0,1.0,0,1,0,'[{"name":"service_name","type":0,"value":"shop"}]',NULL,NULL,NULL,NULL,1,15);
CREATE TABLE "webhooks_score" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "created_at" datetime NOT NULL, "run_id" bigint NULL, "run_item_id" bigint NULL, "name" varchar(200) NOT NULL, "data_type" varchar(12) NOT NULL, "value" real NULL, "higher_is_better" bool NOT NULL, "source" varchar(12) NOT NULL, "trace_id" varchar(100) NOT NULL, "observation_id" varchar(100) DEFAULT '' NOT NULL, "evaluator_name" varchar(200) DEFAULT '' NOT NULL, "template_uid" varchar(100) DEFAULT '' NOT NULL, "template_version" integer NULL, "latency_ms" bigint NULL, "input_tokens" bigint NULL, "output_tokens" bigint NULL, "cost_usd" real NULL, "agrees_with_expected_output" bool NULL, "uid" varchar(100) NULL, "config_id" varchar(100) DEFAULT '' NOT NULL, "environment" varchar(100) DEFAULT '' NOT NULL, "model" text NULL, "string_value" text NULL, "label" text NULL, "comment" text NULL, "metadata" text NULL, "execution_id" bigint NULL, "instance_id" bigint NOT NULL, CONSTRAINT "score_once" UNIQUE ("execution_id", "name"));
INSERT INTO "webhooks_score" VALUES(1,'2027-01-08 11:11:25.432979',NULL,NULL,'tone','CATEGORICAL',NULL,1,'API','5f064e472656909b0da05d6fa1d137b4','','','',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'','',NULL,'"warm"',NULL,NULL,NULL,NULL,1);
INSERT INTO "webhooks_score" VALUES(2,'2027-01-08 11:11:38.413609',1,1,'exact-match','BOOLEAN',1.0,1,'EVAL','352e44ec7cf326d45a84953184a17638','','exact-match','evalhub-exact-match-v1',1,NULL,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,NULL,NULL,7,1);
INSERT INTO "webhooks_score" VALUES(3,'2027-01-08 11:11:38.413609',1,2,'exact-match','BOOLEAN',1.0,1,'EVAL','35291f34ab6ee25567fa9f3637a1cbeb','','exact-match','evalhub-exact-match-v1',1,NULL,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,NULL,NULL,8,1);
INSERT INTO "webhooks_score" VALUES(4,'2027-01-08 11:11:38.424333',3,5,'exact-match','BOOLEAN',1.0,1,'EVAL','3522dfabcda2e921f0f43eeadba59294','','exact-match','evalhub-exact-match-v1',1,NULL,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,NULL,NULL,17,1);
INSERT INTO "webhooks_score" VALUES(5,'2027-01-08 11:11:38.434526',NULL,NULL,'webhook','NUMERIC',0.5,1,'EVAL','5f064e472656909b0da05d6fa1d137b4','fd5f1cd65757a395','each-span','bf1c86c2-2057-43d7-ae3a-30ba09946f5d',1,16,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,'"Très bien."','{"z":9007199254740993,"a":null}',2,1);
INSERT INTO "webhooks_score" VALUES(6,'2027-01-08 11:11:38.554672',NULL,NULL,'webhook','NUMERIC',0.5,1,'EVAL','5f064e472656909b0da05d6fa1d137b4','fd5f1cd65757a395','finished-backfill','bf1c86c2-2057-43d7-ae3a-30ba09946f5d',1,5,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,'"Très bien."','{"z":9007199254740993,"a":null}',5,1);
INSERT INTO "webhooks_score" VALUES(7,'2027-01-08 11:11:38.803200',1,1,'webhook','NUMERIC',0.5,1,'EVAL','352e44ec7cf326d45a84953184a17638','','webhook','bf1c86c2-2057-43d7-ae3a-30ba09946f5d',1,27,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,'"Très bien."','{"z":9007199254740993,"a":null}',9,1);
INSERT INTO "webhooks_score" VALUES(8,'2027-01-08 11:11:38.803200',1,2,'webhook','NUMERIC',0.5,1,'EVAL','35291f34ab6ee25567fa9f3637a1cbeb','','webhook','bf1c86c2-2057-43d7-ae3a-30ba09946f5d',1,24,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,'"Très bien."','{"z":9007199254740993,"a":null}',10,1);
INSERT INTO "webhooks_score" VALUES(9,'2027-01-08 11:11:38.803200',3,5,'webhook','NUMERIC',0.5,1,'EVAL','3522dfabcda2e921f0f43eeadba59294','','webhook','bf1c86c2-2057-43d7-ae3a-30ba09946f5d',1,29,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,'"Très bien."','{"z":9007199254740993,"a":null}',18,1);
INSERT INTO "webhooks_score" VALUES(10,'2027-01-08 11:11:40.873066',2,4,'exact-match','BOOLEAN',1.0,1,'EVAL','3525cc979a9c91cdadf50959dbc3b5e1','','exact-match','evalhub-exact-match-v1',1,NULL,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,NULL,NULL,22,1);
INSERT INTO "webhooks_score" VALUES(11,'2027-01-08 11:11:40.873066',2,3,'exact-match','BOOLEAN',1.0,1,'EVAL','352478314b682651d4a4b6f46803d533','','exact-match','evalhub-exact-match-v1',1,NULL,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,NULL,NULL,23,1);
INSERT INTO "webhooks_score" VALUES(12,'2027-01-08 11:11:40.879050',4,7,'exact-match','BOOLEAN',1.0,1,'EVAL','352847be1ed3ed133c612f84951197a3','','exact-match','evalhub-exact-match-v1',1,NULL,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,NULL,NULL,32,1);
INSERT INTO "webhooks_score" VALUES(13,'2027-01-08 11:11:40.880146',1,1,'llm','NUMERIC',1.0,1,'EVAL','352e44ec7cf326d45a84953184a17638','','llm','2f47e0af-1932-4086-866c-e2c63bebb0af',1,23,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,11,1);
INSERT INTO "webhooks_score" VALUES(14,'2027-01-08 11:11:40.880146',1,2,'llm','NUMERIC',1.0,1,'EVAL','35291f34ab6ee25567fa9f3637a1cbeb','','llm','2f47e0af-1932-4086-866c-e2c63bebb0af',1,4,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,12,1);
INSERT INTO "webhooks_score" VALUES(15,'2027-01-08 11:11:40.880146',1,1,'output_comparer','NUMERIC',1.0,1,'EVAL','352e44ec7cf326d45a84953184a17638','','output_comparer','ef181b32-6a0e-4fa5-b67a-10d30194f901',1,3,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,15,1);
INSERT INTO "webhooks_score" VALUES(16,'2027-01-08 11:11:40.880146',1,2,'output_comparer','NUMERIC',1.0,1,'EVAL','35291f34ab6ee25567fa9f3637a1cbeb','','output_comparer','ef181b32-6a0e-4fa5-b67a-10d30194f901',1,24,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,16,1);
INSERT INTO "webhooks_score" VALUES(17,'2027-01-08 11:11:40.880146',3,5,'llm','NUMERIC',1.0,1,'EVAL','3522dfabcda2e921f0f43eeadba59294','','llm','2f47e0af-1932-4086-866c-e2c63bebb0af',1,5,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,19,1);
INSERT INTO "webhooks_score" VALUES(18,'2027-01-08 11:11:40.880146',3,5,'output_comparer','NUMERIC',1.0,1,'EVAL','3522dfabcda2e921f0f43eeadba59294','','output_comparer','ef181b32-6a0e-4fa5-b67a-10d30194f901',1,6,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,21,1);
INSERT INTO "webhooks_score" VALUES(19,'2027-01-08 11:11:40.881450',NULL,NULL,'llm','NUMERIC',1.0,1,'EVAL','219d3fe0969967dde83b88ca910ed333','6808c4e0899fa686','each-trace','2f47e0af-1932-4086-866c-e2c63bebb0af',1,31,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,3,1);
INSERT INTO "webhooks_score" VALUES(20,'2027-01-08 11:11:40.881450',NULL,NULL,'llm','NUMERIC',1.0,1,'EVAL','5f064e472656909b0da05d6fa1d137b4','fd5f1cd65757a395','each-trace','2f47e0af-1932-4086-866c-e2c63bebb0af',1,11,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,4,1);
INSERT INTO "webhooks_score" VALUES(21,'2027-01-08 11:11:41.050666',2,4,'webhook','NUMERIC',0.5,1,'EVAL','3525cc979a9c91cdadf50959dbc3b5e1','','webhook','bf1c86c2-2057-43d7-ae3a-30ba09946f5d',1,21,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,'"Très bien."','{"z":9007199254740993,"a":null}',24,1);
INSERT INTO "webhooks_score" VALUES(22,'2027-01-08 11:11:41.050666',2,3,'webhook','NUMERIC',0.5,1,'EVAL','352478314b682651d4a4b6f46803d533','','webhook','bf1c86c2-2057-43d7-ae3a-30ba09946f5d',1,20,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,'"Très bien."','{"z":9007199254740993,"a":null}',25,1);
INSERT INTO "webhooks_score" VALUES(23,'2027-01-08 11:11:41.050666',2,4,'llm','NUMERIC',1.0,1,'EVAL','3525cc979a9c91cdadf50959dbc3b5e1','','llm','2f47e0af-1932-4086-866c-e2c63bebb0af',1,12,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,26,1);
INSERT INTO "webhooks_score" VALUES(24,'2027-01-08 11:11:41.050666',2,3,'llm','NUMERIC',1.0,1,'EVAL','352478314b682651d4a4b6f46803d533','','llm','2f47e0af-1932-4086-866c-e2c63bebb0af',1,10,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,27,1);
INSERT INTO "webhooks_score" VALUES(25,'2027-01-08 11:11:41.050666',4,7,'webhook','NUMERIC',0.5,1,'EVAL','352847be1ed3ed133c612f84951197a3','','webhook','bf1c86c2-2057-43d7-ae3a-30ba09946f5d',1,11,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,'"Très bien."','{"z":9007199254740993,"a":null}',33,1);
INSERT INTO "webhooks_score" VALUES(26,'2027-01-08 11:11:41.050666',4,7,'llm','NUMERIC',1.0,1,'EVAL','352847be1ed3ed133c612f84951197a3','','llm','2f47e0af-1932-4086-866c-e2c63bebb0af',1,5,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,34,1);
INSERT INTO "webhooks_score" VALUES(27,'2027-01-08 11:11:41.050666',4,7,'output_comparer','NUMERIC',1.0,1,'EVAL','352847be1ed3ed133c612f84951197a3','','output_comparer','ef181b32-6a0e-4fa5-b67a-10d30194f901',1,10,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,36,1);
INSERT INTO "webhooks_score" VALUES(28,'2027-01-08 11:11:41.080396',2,4,'output_comparer','NUMERIC',1.0,1,'EVAL','3525cc979a9c91cdadf50959dbc3b5e1','','output_comparer','ef181b32-6a0e-4fa5-b67a-10d30194f901',1,32,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,30,1);
INSERT INTO "webhooks_score" VALUES(29,'2027-01-08 11:11:41.080396',2,3,'output_comparer','NUMERIC',1.0,1,'EVAL','352478314b682651d4a4b6f46803d533','','output_comparer','ef181b32-6a0e-4fa5-b67a-10d30194f901',1,21,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,31,1);
INSERT INTO "webhooks_score" VALUES(30,'2027-01-08 11:12:55.598353',1,1,'length','NUMERIC',5.0,1,'EVAL','352e44ec7cf326d45a84953184a17638','','code','0e29ebda-25cb-41ba-9242-74579d4f682c',1,45,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,NULL,NULL,13,1);
INSERT INTO "webhooks_score" VALUES(31,'2027-01-08 11:12:55.634825',2,3,'length','NUMERIC',5.0,1,'EVAL','352478314b682651d4a4b6f46803d533','','code','0e29ebda-25cb-41ba-9242-74579d4f682c',1,44,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,NULL,NULL,29,1);
INSERT INTO "webhooks_score" VALUES(32,'2027-01-08 11:12:55.668310',1,2,'length','NUMERIC',5.0,1,'EVAL','35291f34ab6ee25567fa9f3637a1cbeb','','code','0e29ebda-25cb-41ba-9242-74579d4f682c',1,57,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,NULL,NULL,14,1);
INSERT INTO "webhooks_score" VALUES(33,'2027-01-08 11:12:55.668310',3,5,'length','NUMERIC',5.0,1,'EVAL','3522dfabcda2e921f0f43eeadba59294','','code','0e29ebda-25cb-41ba-9242-74579d4f682c',1,51,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,NULL,NULL,20,1);
INSERT INTO "webhooks_score" VALUES(34,'2027-01-08 11:12:55.668310',4,7,'length','NUMERIC',5.0,1,'EVAL','352847be1ed3ed133c612f84951197a3','','code','0e29ebda-25cb-41ba-9242-74579d4f682c',1,31,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,NULL,NULL,35,1);
INSERT INTO "webhooks_score" VALUES(35,'2027-01-08 11:12:55.688691',2,4,'length','NUMERIC',5.0,1,'EVAL','3525cc979a9c91cdadf50959dbc3b5e1','','code','0e29ebda-25cb-41ba-9242-74579d4f682c',1,32,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,NULL,NULL,28,1);
INSERT INTO "webhooks_score" VALUES(36,'2027-01-08 11:13:02.729593',5,9,'no-tool-errors','BOOLEAN',1.0,1,'EVAL','5c14da60227c3f29a9d0f7c25c376a5e','','no-tool-errors','evalhub-no-tool-errors-v1',1,NULL,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,NULL,NULL,37,1);
INSERT INTO "webhooks_score" VALUES(37,'2027-01-08 11:13:03.366925',NULL,NULL,'llm','NUMERIC',1.0,1,'EVAL','7126aa20ff18079d97fde2ffaa7687df','1ec3526f08e2ab47','each-trace','2f47e0af-1932-4086-866c-e2c63bebb0af',1,47,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,40,1);
INSERT INTO "webhooks_score" VALUES(38,'2027-01-08 11:13:03.366925',NULL,NULL,'llm','NUMERIC',1.0,1,'EVAL','7b7ac3b295c0967f1e3a34e7d710d4a1','030a6be3ffe0052b','each-trace','2f47e0af-1932-4086-866c-e2c63bebb0af',1,30,100,20,2.7e-05,NULL,NULL,'','','"gpt-4o-mini"',NULL,NULL,'"Correct."',NULL,41,1);
INSERT INTO "webhooks_score" VALUES(39,'2027-01-08 11:13:08.695251',9,45,'reported','NUMERIC',0.25,1,'API','0000000000000000000000000000001e','','','',NULL,NULL,NULL,NULL,NULL,NULL,NULL,'','',NULL,NULL,NULL,NULL,NULL,NULL,1);
CREATE TABLE "webhooks_tally" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "hour" integer NOT NULL, "source" varchar(50) NOT NULL, "event" varchar(20) NOT NULL, "name" varchar(200) NOT NULL, "count" bigint NOT NULL, "total" real NOT NULL, "instance_id" bigint NOT NULL, CONSTRAINT "tally_once" UNIQUE ("instance_id", "hour", "source", "event", "name"));
INSERT INTO "webhooks_tally" VALUES(1,0,'rule:1','seen','',7,0.0,1);
INSERT INTO "webhooks_tally" VALUES(2,499835,'rule:1','seen','',7,0.0,1);
INSERT INTO "webhooks_tally" VALUES(3,0,'rule:1','matched','',5,0.0,1);
INSERT INTO "webhooks_tally" VALUES(4,499835,'rule:1','matched','',5,0.0,1);
INSERT INTO "webhooks_tally" VALUES(5,0,'rule:1','admitted','',5,0.0,1);
INSERT INTO "webhooks_tally" VALUES(6,499835,'rule:1','admitted','',5,0.0,1);
INSERT INTO "webhooks_tally" VALUES(7,0,'rule:2','seen','',7,0.0,1);
INSERT INTO "webhooks_tally" VALUES(8,499835,'rule:2','seen','',7,0.0,1);
INSERT INTO "webhooks_tally" VALUES(9,0,'rule:2','matched','',4,0.0,1);
INSERT INTO "webhooks_tally" VALUES(10,499835,'rule:2','matched','',4,0.0,1);
INSERT INTO "webhooks_tally" VALUES(11,0,'rule:2','admitted','',4,0.0,1);
INSERT INTO "webhooks_tally" VALUES(12,499835,'rule:2','admitted','',4,0.0,1);
INSERT INTO "webhooks_tally" VALUES(13,0,'api','category','tone',1,0.0,1);
INSERT INTO "webhooks_tally" VALUES(14,499835,'api','category','tone',1,0.0,1);
INSERT INTO "webhooks_tally" VALUES(15,0,'experiment','completed','',31,0.0,1);
INSERT INTO "webhooks_tally" VALUES(16,499835,'experiment','completed','',31,0.0,1);
INSERT INTO "webhooks_tally" VALUES(17,0,'experiment','score','exact-match',6,6.0,1);
INSERT INTO "webhooks_tally" VALUES(18,499835,'experiment','score','exact-match',6,6.0,1);
INSERT INTO "webhooks_tally" VALUES(19,0,'rule:1','failed','http_status',1,0.0,1);
INSERT INTO "webhooks_tally" VALUES(20,499835,'rule:1','failed','http_status',1,0.0,1);
INSERT INTO "webhooks_tally" VALUES(21,0,'rule:1','completed','',1,0.0,1);
INSERT INTO "webhooks_tally" VALUES(22,499835,'rule:1','completed','',1,0.0,1);
INSERT INTO "webhooks_tally" VALUES(23,0,'rule:1','score','webhook',1,0.5,1);
INSERT INTO "webhooks_tally" VALUES(24,499835,'rule:1','score','webhook',1,0.5,1);
INSERT INTO "webhooks_tally" VALUES(25,0,'rule:3','completed','',1,0.0,1);
INSERT INTO "webhooks_tally" VALUES(26,499835,'rule:3','completed','',1,0.0,1);
INSERT INTO "webhooks_tally" VALUES(27,0,'rule:3','score','webhook',1,0.5,1);
INSERT INTO "webhooks_tally" VALUES(28,499835,'rule:3','score','webhook',1,0.5,1);
INSERT INTO "webhooks_tally" VALUES(29,0,'rule:3','failed','http_status',1,0.0,1);
INSERT INTO "webhooks_tally" VALUES(30,499835,'rule:3','failed','http_status',1,0.0,1);
INSERT INTO "webhooks_tally" VALUES(33,0,'experiment','score','webhook',6,3.0,1);
INSERT INTO "webhooks_tally" VALUES(34,499835,'experiment','score','webhook',6,3.0,1);
INSERT INTO "webhooks_tally" VALUES(41,0,'experiment','score','llm',6,6.0,1);
INSERT INTO "webhooks_tally" VALUES(42,499835,'experiment','score','llm',6,6.0,1);
INSERT INTO "webhooks_tally" VALUES(43,0,'experiment','score','output_comparer',6,6.0,1);
INSERT INTO "webhooks_tally" VALUES(44,499835,'experiment','score','output_comparer',6,6.0,1);
INSERT INTO "webhooks_tally" VALUES(45,0,'rule:2','completed','',4,0.0,1);
INSERT INTO "webhooks_tally" VALUES(46,499835,'rule:2','completed','',4,0.0,1);
INSERT INTO "webhooks_tally" VALUES(47,0,'rule:2','score','llm',4,4.0,1);
INSERT INTO "webhooks_tally" VALUES(48,499835,'rule:2','score','llm',4,4.0,1);
INSERT INTO "webhooks_tally" VALUES(63,0,'experiment','score','length',6,30.0,1);
INSERT INTO "webhooks_tally" VALUES(64,499835,'experiment','score','length',6,30.0,1);
INSERT INTO "webhooks_tally" VALUES(83,0,'experiment','score','no-tool-errors',1,1.0,1);
INSERT INTO "webhooks_tally" VALUES(84,499835,'experiment','score','no-tool-errors',1,1.0,1);
INSERT INTO "webhooks_tally" VALUES(109,0,'rule:1','requeued','failed',1,0.0,1);
INSERT INTO "webhooks_tally" VALUES(110,499835,'rule:1','requeued','failed',1,0.0,1);
INSERT INTO "webhooks_tally" VALUES(111,0,'api','score','reported',1,0.25,1);
INSERT INTO "webhooks_tally" VALUES(112,499835,'api','score','reported',1,0.25,1);
CREATE TABLE "webhooks_webhook" ("id" integer NOT NULL PRIMARY KEY AUTOINCREMENT, "uid" varchar(100) NOT NULL, "created_by" varchar(200) NOT NULL, "created_at" datetime NOT NULL, "updated_at" datetime NOT NULL, "name" varchar(200) NOT NULL, "description" text NOT NULL, "url" varchar(2048) NOT NULL, "headers" text NOT NULL, "signing_secret" text NOT NULL, "secrets_revision" integer NOT NULL, "timeout_seconds" integer NOT NULL, "max_concurrency" integer NOT NULL, "request_template" text NOT NULL, "output_path" varchar(500) NOT NULL, "output_regex" varchar(2000) NOT NULL, "stream_mode" varchar(10) NOT NULL, "instance_id" bigint NOT NULL REFERENCES "accounts_instance" ("id") DEFERRABLE INITIALLY DEFERRED, CONSTRAINT "webhook_unique_uid" UNIQUE ("instance_id", "uid"), CONSTRAINT "webhook_unique_name" UNIQUE ("instance_id", "name"));
INSERT INTO "webhooks_webhook" VALUES(1,'986335b9-c311-482b-aeb0-919ddcbfbf14','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.016106','2027-01-08 11:11:25.021714','agent','','http://endpoint.invalid/agent','gAAAAABrQMRdsPEdDiz2JZYgB_l1anEi1aLEyAm0nnPTTZAg1_5MKebkNtsQgxhCk4NT6D9Oslhx8ZRxKHb9Cy_qHRfjgRWZsukmE_670XKvB1e5VlibXnjyBVhNHCNaKfbOz12Fxx0K','',1,60,10,'','answer','','join',1);
INSERT INTO "webhooks_webhook" VALUES(2,'666ca2b9-8d7c-4dc2-b45d-37e1f41d1b32','key first admin key (eh_87ce2701)','2027-01-08 11:11:25.056585','2027-01-08 11:11:25.064850','scorer','','http://endpoint.invalid/scorer','gAAAAABrQMRdHL8ZbKygqnLGA-V-60GlWMMnpJZ-34ZLsSDjmAU-IlBxUc18mXY5TY8KR4YTovcsn5G19_xlnc3m64O7Ytr0H9C07JzHSiY1AZEXtoPFEb1CeFlY8ceDtoqF2Mnnu61J','',1,60,10,'','','','join',1);
CREATE UNIQUE INDEX "django_content_type_app_label_model_76bd3d3b_uniq" ON "django_content_type" ("app_label", "model");
CREATE UNIQUE INDEX "auth_group_permissions_group_id_permission_id_0cd325b0_uniq" ON "auth_group_permissions" ("group_id", "permission_id");
CREATE INDEX "auth_group_permissions_group_id_b120cbf9" ON "auth_group_permissions" ("group_id");
CREATE INDEX "auth_group_permissions_permission_id_84c5c92e" ON "auth_group_permissions" ("permission_id");
CREATE UNIQUE INDEX "auth_permission_content_type_id_codename_01ab375a_uniq" ON "auth_permission" ("content_type_id", "codename");
CREATE INDEX "auth_permission_content_type_id_2f476e4b" ON "auth_permission" ("content_type_id");
CREATE UNIQUE INDEX "accounts_user_groups_user_id_group_id_59c0b32f_uniq" ON "accounts_user_groups" ("user_id", "group_id");
CREATE INDEX "accounts_user_groups_user_id_52b62117" ON "accounts_user_groups" ("user_id");
CREATE INDEX "accounts_user_groups_group_id_bd11a704" ON "accounts_user_groups" ("group_id");
CREATE UNIQUE INDEX "accounts_user_user_permissions_user_id_permission_id_2ab516c2_uniq" ON "accounts_user_user_permissions" ("user_id", "permission_id");
CREATE INDEX "accounts_user_user_permissions_user_id_e4f0a161" ON "accounts_user_user_permissions" ("user_id");
CREATE INDEX "accounts_user_user_permissions_permission_id_113bb443" ON "accounts_user_user_permissions" ("permission_id");
CREATE INDEX "accounts_apikey_instance_id_54f5f316" ON "accounts_apikey" ("instance_id");
CREATE INDEX "change_newest" ON "accounts_change" ("instance_id", "id");
CREATE INDEX "change_of_object" ON "accounts_change" ("instance_id", "object_uid");
CREATE INDEX "accounts_membership_instance_id_967069db" ON "accounts_membership" ("instance_id");
CREATE INDEX "accounts_membership_user_id_487fb39e" ON "accounts_membership" ("user_id");
CREATE INDEX "django_admin_log_content_type_id_c4bce8eb" ON "django_admin_log" ("content_type_id");
CREATE INDEX "django_admin_log_user_id_c564eba6" ON "django_admin_log" ("user_id");
CREATE INDEX "axes_accessattempt_user_agent_ad89678b" ON "axes_accessattempt" ("user_agent");
CREATE INDEX "axes_accessattempt_ip_address_10922d9c" ON "axes_accessattempt" ("ip_address");
CREATE INDEX "axes_accessattempt_username_3f2d4ca0" ON "axes_accessattempt" ("username");
CREATE UNIQUE INDEX "axes_accessattempt_username_ip_address_user_agent_8ea22282_uniq" ON "axes_accessattempt" ("username", "ip_address", "user_agent");
CREATE INDEX "axes_accessfailurelog_user_agent_ea145dda" ON "axes_accessfailurelog" ("user_agent");
CREATE INDEX "axes_accessfailurelog_ip_address_2e9f5a7f" ON "axes_accessfailurelog" ("ip_address");
CREATE INDEX "axes_accessfailurelog_username_a8b7e8a4" ON "axes_accessfailurelog" ("username");
CREATE INDEX "axes_accesslog_user_agent_0e659004" ON "axes_accesslog" ("user_agent");
CREATE INDEX "axes_accesslog_ip_address_86b417e5" ON "axes_accesslog" ("ip_address");
CREATE INDEX "axes_accesslog_username_df93064b" ON "axes_accesslog" ("username");
CREATE INDEX "work_of_source" ON "dispatch_work" ("source", "id");
CREATE INDEX "work_waiting" ON "dispatch_work" ("queue", "due_at", "id") WHERE "worker_id" IS NULL;
CREATE INDEX "work_claimed" ON "dispatch_work" ("worker_id") WHERE "worker_id" IS NOT NULL;
CREATE INDEX "success_index" ON "django_q_task" ("group", "name", "func") WHERE "success";
CREATE INDEX "experiments_datasetimport_dataset_id_1131eefa" ON "experiments_datasetimport" ("dataset_id");
CREATE INDEX "experiments_dataset_instance_id_d2d71e34" ON "experiments_dataset" ("instance_id");
CREATE UNIQUE INDEX "dataset_unique_name" ON "experiments_dataset" ("instance_id", "name") WHERE "deleted_at" IS NULL;
CREATE INDEX "experiments_datasetitem_source_import_id_259452f9" ON "experiments_datasetitem" ("source_import_id");
CREATE INDEX "datasetitem_in_order" ON "experiments_datasetitem" ("dataset_id", "position", "valid_from", "valid_to", "source_import_id", "status");
CREATE INDEX "experiments_datasetschedule_next_run_at_0d57ed2c" ON "experiments_datasetschedule" ("next_run_at");
CREATE INDEX "experiments_datasetschedule_instance_id_fbeb8780" ON "experiments_datasetschedule" ("instance_id");
CREATE INDEX "experiments_run_instance_id_87f26af3" ON "experiments_run" ("instance_id");
CREATE INDEX "experiments_job_instance_id_e425a781" ON "experiments_job" ("instance_id");
CREATE INDEX "experiments_job_run_id_a6ff1f95" ON "experiments_job" ("run_id");
CREATE UNIQUE INDEX "job_one_at_a_time" ON "experiments_job" ("run_id") WHERE "status" IN ('pending', 'running');
CREATE INDEX "runitem_of_trace" ON "experiments_runitem" ("trace_id");
CREATE INDEX "django_session_expire_date_a5c62663" ON "django_session" ("expire_date");
CREATE INDEX "span_by_start" ON "traces_span" ("instance_id", "start_ns", "id");
CREATE INDEX "span_by_experiment" ON "traces_span" ("instance_id", "experiment", "start_ns", "id") WHERE "experiment" IS NOT NULL;
CREATE INDEX "tracepin_of_holder" ON "traces_tracepin" ("holder");
CREATE INDEX "webhooks_backfill_instance_id_4f3b256e" ON "webhooks_backfill" ("instance_id");
CREATE INDEX "execution_newest" ON "webhooks_execution" ("instance_id", "id");
CREATE INDEX "execution_of_rule" ON "webhooks_execution" ("rule_id", "id") WHERE "rule_id" IS NOT NULL;
CREATE INDEX "execution_by_status" ON "webhooks_execution" ("instance_id", "status", "id", "rule_id");
CREATE INDEX "execution_failures" ON "webhooks_execution" ("instance_id", "status", "evaluator_name", "error_kind", "permanent", "created_at") WHERE "status" = 'failed';
CREATE INDEX "execution_of_run" ON "webhooks_execution" ("run_id", "scorer_key", "status") WHERE "run_id" IS NOT NULL;
CREATE UNIQUE INDEX "execution_once_per_item" ON "webhooks_execution" ("run_item_id", "scorer_key") WHERE "run_item_id" IS NOT NULL;
CREATE INDEX "webhooks_llmconnection_instance_id_08c830a5" ON "webhooks_llmconnection" ("instance_id");
CREATE INDEX "webhooks_rule_connection_id_fe10825e" ON "webhooks_rule" ("connection_id");
CREATE INDEX "webhooks_rule_instance_id_9860406f" ON "webhooks_rule" ("instance_id");
CREATE INDEX "webhooks_rule_template_id_b9f293a0" ON "webhooks_rule" ("template_id");
CREATE INDEX "score_newest" ON "webhooks_score" ("instance_id", "created_at", "id", "name", "evaluator_name", "value");
CREATE INDEX "score_of_trace" ON "webhooks_score" ("trace_id", "instance_id");
CREATE INDEX "score_of_run" ON "webhooks_score" ("run_id", "name", "run_item_id", "value") WHERE "run_id" IS NOT NULL;
CREATE UNIQUE INDEX "score_unique_uid" ON "webhooks_score" ("instance_id", "uid") WHERE "uid" IS NOT NULL;
CREATE INDEX "webhooks_webhook_instance_id_aae3e083" ON "webhooks_webhook" ("instance_id");
CREATE INDEX "webhooks_evaltemplate_instance_id_76fa7569" ON "webhooks_evaltemplate" ("instance_id");
CREATE INDEX "webhooks_evaltemplate_webhook_id_c48a5241" ON "webhooks_evaltemplate" ("webhook_id");
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('django_migrations',53);
INSERT INTO "sqlite_sequence" VALUES('django_content_type',43);
INSERT INTO "sqlite_sequence" VALUES('auth_permission',172);
INSERT INTO "sqlite_sequence" VALUES('auth_group',0);
INSERT INTO "sqlite_sequence" VALUES('django_admin_log',0);
INSERT INTO "sqlite_sequence" VALUES('axes_accessattempt',1);
INSERT INTO "sqlite_sequence" VALUES('axes_accesslog',0);
INSERT INTO "sqlite_sequence" VALUES('django_q_schedule',4);
INSERT INTO "sqlite_sequence" VALUES('experiments_dataset',6);
INSERT INTO "sqlite_sequence" VALUES('experiments_datasetitem',19);
INSERT INTO "sqlite_sequence" VALUES('experiments_datasetschedule',1);
INSERT INTO "sqlite_sequence" VALUES('experiments_run',9);
INSERT INTO "sqlite_sequence" VALUES('experiments_job',10);
INSERT INTO "sqlite_sequence" VALUES('experiments_runitem',45);
INSERT INTO "sqlite_sequence" VALUES('webhooks_execution',48);
INSERT INTO "sqlite_sequence" VALUES('webhooks_llmconnection',1);
INSERT INTO "sqlite_sequence" VALUES('webhooks_rule',4);
INSERT INTO "sqlite_sequence" VALUES('webhooks_score',39);
INSERT INTO "sqlite_sequence" VALUES('webhooks_tally',112);
INSERT INTO "sqlite_sequence" VALUES('webhooks_webhook',2);
INSERT INTO "sqlite_sequence" VALUES('webhooks_evaltemplate',18);
INSERT INTO "sqlite_sequence" VALUES('outbound_keycanary',1);
INSERT INTO "sqlite_sequence" VALUES('outbound_knownkey',1);
INSERT INTO "sqlite_sequence" VALUES('accounts_instance',2);
INSERT INTO "sqlite_sequence" VALUES('dispatch_generation',1);
INSERT INTO "sqlite_sequence" VALUES('accounts_user',2);
INSERT INTO "sqlite_sequence" VALUES('accounts_apikey',4);
INSERT INTO "sqlite_sequence" VALUES('accounts_change',29);
INSERT INTO "sqlite_sequence" VALUES('accounts_membership',1);
INSERT INTO "sqlite_sequence" VALUES('traces_span',7);
INSERT INTO "sqlite_sequence" VALUES('dispatch_work',62);
INSERT INTO "sqlite_sequence" VALUES('experiments_datasetimport',5);
INSERT INTO "sqlite_sequence" VALUES('webhooks_backfill',2);
INSERT INTO "sqlite_sequence" VALUES('django_q_ormq',9);
INSERT INTO "sqlite_sequence" VALUES('dispatch_worker',1);
INSERT INTO "sqlite_sequence" VALUES('dispatch_share',20);
INSERT INTO "sqlite_sequence" VALUES('traces_tracepin',35);
COMMIT;
