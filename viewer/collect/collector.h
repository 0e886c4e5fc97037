/*
 * The collector's process: it receives samples and writes the recording until its supervisor says
 * that the job has ended, or, if the supervisor is gone, until the job is. It is in a session of
 * its own, so signals meant for the job do not end it.
 */
#pragma once

#include "launch/job.h"

job_collector collector_run;
